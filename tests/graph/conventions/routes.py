from tests.graph.languages import Case

VIEWS = "def index(request): ...\ndef add(request): ...\ndef detail(request, pk): ...\ndef feed(request): ...\n"
POSTS = "app/controllers/admin/posts_controller.rb:Admin.PostsController"
PAGES = "app/controllers/pages_controller.rb:PagesController"

CASES = [
    Case(
        "Django's paths, includes and names",
        {
            "site/__init__.py": "",
            "site/urls.py": "from django.urls import include, path, re_path\nfrom shop import views\n"
            "urlpatterns = [\n    path('shop/', include('shop.urls')),\n"
            "    re_path(r'^v(?P<n>[0-9]+)/', include([re_path(r'^feed\\.xml$', views.feed)])),\n]\n",
            "shop/__init__.py": "",
            "shop/urls.py": "from django.urls import include, path\nfrom . import views\napp_name = 'shop'\n"
            "items = [path('add/', views.add), path('<int:pk>/', views.detail, name='detail')]\n"
            "urlpatterns = [path('', views.index), path('items/', include(items))]\n",
            "shop/views.py": VIEWS,
            "tests/test_shop.py": "BASE = '/shop/items/'\ndef test_add(client):\n    client.post(BASE + 'add/?x=1')\n"
            "def test_one(client, pk):\n    client.get('/shop/items/%d/' % pk)\n"
            "def test_named(client):\n    client.get(reverse('shop:detail', args=[1]))\n"
            "def test_feed(client):\n    client.get('/v2/feed.xml')\n",
            "tests/test_other.py": "def test_it(client):\n    '''client.get('/shop/')'''\n    # client.get('/shop/')\n"
            "    client.get('/items/add/')\n    client.get('https://example.com/shop/')\n    reverse('other:detail')\n",
            "shop/mail.py": "def footer():\n    return reverse('shop:detail'), '/shop/items/add/'\n",
        },
        uses=(
            "tests/test_shop.py:test_add -request-> shop/views.py:add",
            "tests/test_shop.py:test_one -request-> shop/views.py:detail",
            "tests/test_shop.py:test_named -request-> shop/views.py:detail",
            "tests/test_shop.py:test_feed -request-> shop/views.py:feed",
            "tests/test_shop.py:test_add -route-> shop/urls.py:/shop/items/add",
            "shop/mail.py -link-> shop/views.py:detail",
        ),
        absent=(
            "tests/test_shop.py:test_add -> shop/views.py:detail",
            "tests/test_shop.py:test_one -> shop/views.py:add",
            "tests/test_other.py -> shop/views.py",
            "shop/mail.py -> shop/views.py:add",
        ),
    ),
    Case(
        "Django's classes, viewsets, admin and redirects",
        {
            "urls.py": "from django.urls import include, path\nfrom django.contrib import admin\nimport views\n"
            "router = DefaultRouter()\nrouter.register(r'books', views.BookViewSet)\n"
            "urlpatterns = [path('api/', include(router.urls)), path('staff/', admin.site.urls),\n"
            "    path('form/', views.Form.as_view(), name='form'), path('old/', views.old)]\n",
            "views.py": "class BookViewSet(ModelViewSet):\n    def get_queryset(self): ...\n"
            "    def destroy(self): ...\n"
            "    @action(detail=True, methods=['post'])\n    def lend(self): ...\n"
            "class Form(View):\n    def get(self): ...\n    def post(self): ...\n"
            "def old(request):\n    return redirect('form')\n",
            "books/admin.py": "@admin.register(Book)\nclass BookAdmin(admin.ModelAdmin):\n    def cover(self): ...\n",
            "test_api.py": "def test_lend(c):\n    c.post('/api/books/1/lend/')\ndef test_list(c):\n"
            "    c.get('/api/books/')\n"
            "def test_form(c):\n    c.post('/form/')\ndef test_admin(c):\n    c.get('/staff/books/book/')\n"
            "def test_old(c):\n    c.get('/old/')\n",
            "test_follow.py": "def test_old(c):\n    c.get('/old/', follow=True)\n",
        },
        uses=(
            "test_api.py:test_lend -request-> views.py:BookViewSet.lend",
            "test_api.py:test_list -request-> views.py:BookViewSet.get_queryset",
            "test_api.py:test_form -request-> views.py:Form.post",
            "test_api.py:test_admin -request-> books/admin.py:BookAdmin.cover",
            "test_follow.py -request-> views.py:Form.get",
        ),
        absent=(
            "test_api.py -> views.py:BookViewSet.destroy",
            "test_api.py:test_list -> views.py:BookViewSet.lend",
            "test_api.py -> views.py:Form.get",
        ),
    ),
    Case(
        "Flask's blueprints",
        {
            "app/__init__.py": "from flask import Flask\nfrom app import auth\ndef create():\n"
            "    app = Flask(__name__)\n"
            "    app.register_blueprint(auth.bp, url_prefix='/account')\n    app.add_url_rule('/up', 'up', health)\n"
            "def health(): ...\n",
            "app/auth.py": "from flask import Blueprint\nbp = Blueprint('auth', __name__, url_prefix='/auth')\n"
            "@bp.route('/login', methods=['POST'])\ndef login(): ...\n@bp.route('/login')\ndef form(): ...\n"
            "@mock.patch('/login')\ndef other(): ...\n",
            "app/templates/nav.html": "<a href=\"{{ url_for('auth.form') }}\">{{ url_for('form') }}</a>\n",
            "tests/test_auth.py": "def test_in(c):\n    c.post('/account/login')\n    c.get('/up')\n"
            "def test_old(c):\n    c.get('/auth/login')\n",
        },
        uses=(
            "tests/test_auth.py:test_in -request-> app/auth.py:login",
            "tests/test_auth.py:test_in -request-> app/__init__.py:health",
            "app/templates/nav.html -link-> app/auth.py:form",
        ),
        absent=("tests/test_auth.py -> app/auth.py:form", "tests/test_auth.py -> app/auth.py:other"),
    ),
    Case(
        "FastAPI's routers, from a test and from a front end",
        {
            "api/__init__.py": "",
            "api/main.py": "from fastapi import FastAPI\nfrom api import users, config\napp = FastAPI()\n"
            "app.include_router(users.router, prefix=config.BASE)\n",
            "api/config.py": "BASE = '/api/v1'\n",
            "api/users.py": "from fastapi import APIRouter\nrouter = APIRouter(prefix='/users')\n"
            "@router.get('/me')\ndef me(): ...\n@router.get('/{id}')\ndef read(id): ...\n"
            "@router.delete('/{id}')\ndef drop(id): ...\n",
            "tests/test_users.py": "def test_me(c):\n    c.get(f'{config.BASE}/users/me')\n",
            "web/client.ts": "export const drop = (id) => fetch(`/api/v1/users/${id}`, { method: 'DELETE' })\n"
            "export const read = (id) => http.get<User>('/api/v1/users/' + id)\n",
            "web/sdk.ts": "export const drop = () => client.delete<A>({\n  auth: [{}],\n"
            "  url: '/api/v1/users/{id}',\n})\n"
            "type Me = { url: '/api/v1/users/me'; }\n",
            "web/nav.ts": "export const go = () => navigate('/users/me')\n",
        },
        uses=(
            "tests/test_users.py -request-> api/users.py:me",
            "web/client.ts:drop -request-> api/users.py:drop",
            "web/sdk.ts:drop -request-> api/users.py:drop",
            "web/client.ts:read -request-> api/users.py:read",
        ),
        absent=(
            "tests/test_users.py -> api/users.py:read",
            "web/client.ts:drop -> api/users.py:read",
            "web/client.ts -> api/users.py:me",
            "web/nav.ts -> api/users.py",
            "web/sdk.ts -> api/users.py:read",
            "web/sdk.ts -> api/users.py:me",
        ),
    ),
    Case(
        "an application of a test or an example serves only that",
        {
            "examples/blog/app.py": "from flask import Flask\napp = Flask('blog')\n@app.get('/posts')\n"
            "def posts(): ...\n",
            "examples/blog/test_blog.py": "def test_it(c):\n    c.get('/posts')\n",
            "tests/test_a.py": "import flask\napp = flask.Flask('a')\n@app.get('/own')\ndef own(): ...\n",
            "tests/test_b.py": "def test_it(c):\n    c.get('/posts')\n    c.get('/own')\n",
        },
        uses=("examples/blog/test_blog.py -request-> examples/blog/app.py:posts",),
        absent=("tests/test_b.py -> examples/blog/app.py", "tests/test_b.py -> tests/test_a.py"),
    ),
    Case(
        "Express",
        {
            "app.js": "const express = require('express')\nconst app = express()\n"
            "app.use('/api/pets', require('./pets'))\nmodule.exports = app\n",
            "pets.js": "const { Router } = require('express')\nconst store = require('./store')\n"
            "const pets = Router()\n"
            "pets.get('/:id?', store.read)\npets.post('/', (req, res) => {\n  res.json(store.add(req.body))\n})\n"
            "pets.route('/:id/tag').put(store.tag)\nmodule.exports = pets\n",
            "store.js": "exports.read = () => 1\nexports.add = () => 2\nexports.tag = () => 3\nexports.log = () => 4\n",
            "client.js": "const store = require('./store')\naxios.get('/api/log', store.log)\n",
            "read.test.js": "request(app).get('/api/pets')\nrequest(app).get('/api/log')\n",
            "add.test.js": "request(app).post('/api/pets')\nrequest(app).put('/api/pets/7/tag')\n",
        },
        uses=(
            "read.test.js -request-> store.js:exports.read",
            "add.test.js -request-> store.js:exports.add",
            "add.test.js -request-> store.js:exports.tag",
            "add.test.js -route-> pets.js",
        ),
        absent=("read.test.js -> store.js:exports.add", "read.test.js -> store.js:exports.log"),
    ),
    Case(
        "gin and net/http",
        {
            "go.mod": "module shop\n",
            "api/routes.go": 'package api\nimport "github.com/gin-gonic/gin"\ntype H struct{}\nfunc (h *H) List() {}\n'
            'func (h *H) Drop() {}\nfunc Root(r *gin.Engine) {\n\tv1 := r.Group("/v1")\n\tCarts(v1)\n}\n'
            'func Carts(g *gin.RouterGroup) {\n\th := &H{}\n\tg.GET("/carts", h.List)\n'
            '\tg.DELETE("/carts/:id", h.Drop)\n}\n',
            "web/mux.go": "package web\nfunc page() {}\nfunc save() {}\nfunc Serve(mux *http.ServeMux) {\n"
            '\tmux.HandleFunc("GET /pages/{id}", page)\n\tmux.HandleFunc("/save", save).Methods("POST")\n'
            '\tclient.Post("/remote", save)\n}\n',
            "web/list.html": '<a href="{{ routePath "/pages/%d" .ID }}">\n',
            "e2e/all_test.go": 'package e2e\nfunc TestList() { httptest.NewRequest("GET", "/v1/carts", nil) }\n'
            'func TestPage() { httptest.NewRequest(http.MethodGet, "/pages/4", nil) }\n'
            'func TestNo() {\n\thttp.Get("/save")\n\thttp.Post("/remote")\n\thttp.Get("/carts")\n}\n',
        },
        uses=(
            "e2e/all_test.go:TestList -request-> api/routes.go:H.List",
            "web/list.html -link-> web/mux.go:page",
            "e2e/all_test.go:TestPage -request-> web/mux.go:page",
        ),
        absent=(
            "e2e/all_test.go -> api/routes.go:H.Drop",
            "e2e/all_test.go:TestNo -> web/mux.go",
            "e2e/all_test.go:TestNo -> api/routes.go",
        ),
    ),
    Case(
        "Rails",
        {
            "config/routes.rb": "Rails.application.routes.draw do\n  namespace :admin do\n"
            "    resources :posts, only: %i[index show] do\n      get :preview, on: :member\n    end\n  end\n"
            "  get '/about' => 'pages#about', as: :story\n  # get '/old' => 'pages#old'\nend\n",
            "app/controllers/admin/posts_controller.rb": "class Admin::PostsController\n"
            "  def index; end\n  def show; end\n  def preview; end\n  def destroy; end\nend\n",
            "app/controllers/pages_controller.rb": "class PagesController\n  def old; end\nend\n",
            "app/views/pages/about.html.erb": "<%= link_to 'All', admin_posts_path %>\n",
            "spec/requests/posts_spec.rb": "describe 'posts' do\n  it { get preview_admin_post_path(1) }\n"
            "  it { get '/admin/posts/1.json' }\n  it { get story_path }\n"
            "  it { delete '/admin/posts/1' }\n  it { get '/old' }\nend\n",
            "spec/controllers/pages_controller_spec.rb": "describe PagesController do\n  it { get :old }\nend\n",
        },
        uses=(
            f"config/routes.rb -route-> {POSTS}.index",
            *(f"spec/requests/posts_spec.rb -request-> {POSTS}.{name}" for name in ("preview", "show")),
            "spec/requests/posts_spec.rb -request-> app/views/pages/about.html.erb",
            f"app/views/pages/about.html.erb -link-> {POSTS}.index",
            f"spec/controllers/pages_controller_spec.rb -request-> {PAGES}.old",
        ),
        absent=(
            f"spec/requests/posts_spec.rb -> {POSTS}.destroy",
            f"spec/requests/posts_spec.rb -> {PAGES}.old",
        ),
    ),
    Case(
        "Laravel",
        {
            "routes/web.php": "<?php\nuse App\\Books;\nRoute::prefix('shelf')->name('shelf.')->group(function () {\n"
            "    Route::get('/{id}', [Books::class, 'show'])->name('one');\n});\n"
            "Route::resource('books', Books::class)->only(['store']);\n",
            "routes/api.php": "<?php\nRoute::get('books', 'App\\Books@index');\n",
            "app/Books.php": "<?php\nnamespace App;\nclass Books {\n  function index() {}\n  function show() {}\n"
            "  function store() {}\n  function destroy() {}\n}\n",
            "tests/BooksTest.php": "<?php\nclass BooksTest {\n"
            "  function testShow() { $this->get(route('shelf.one', 1)); }\n"
            "  function testStore() { $this->postJson('/books'); $this->delete('/books/' . $id); }\n"
            "  function testApi() { $this->get('/api/books'); }\n  function testNo() { $this->get('/books'); }\n}\n",
        },
        uses=(
            "routes/web.php -route-> app/Books.php:Books.store",
            "tests/BooksTest.php:BooksTest.testShow -request-> app/Books.php:Books.show",
            "tests/BooksTest.php:BooksTest.testStore -request-> app/Books.php:Books.store",
            "tests/BooksTest.php:BooksTest.testApi -request-> app/Books.php:Books.index",
        ),
        absent=(
            "tests/BooksTest.php -> app/Books.php:Books.destroy",
            "tests/BooksTest.php:BooksTest.testNo -> app/Books.php",
        ),
    ),
    Case(
        "Spring and NestJS",
        {
            "src/main/java/Owners.java": '@Controller\n@RequestMapping("/owners")\nclass Owners {\n'
            '  @GetMapping({"/{id}", "/by/{name}"})\n  String show() { return "owners/show"; }\n'
            "  @PostMapping\n  void add() {}\n}\n",
            "src/main/java/Remote.java": '@FeignClient("x")\ninterface Remote {\n  // Controller\n'
            '  @GetMapping("/far")\n  void far();\n}\n',
            "src/main/resources/templates/owners/show.html": "<p>owner</p>\n",
            "src/test/java/OwnersTest.java": "class OwnersTest {\n"
            '  void shows() { mvc.perform(get("/owners/{id}", 1)); get("/far"); }\n}\n',
            "nest/cats.controller.ts": "@Controller('cats')\nexport class Cats {\n  @Get(':id')\n  one() {}\n"
            "  @Post()\n  add() {}\n}\n",
            "nest/cats.e2e.spec.ts": "request(server).get('/cats/1')\n",
        },
        uses=(
            "src/test/java/OwnersTest.java -request-> src/main/java/Owners.java:Owners.show",
            "src/main/java/Owners.java:Owners.show -template-> src/main/resources/templates/owners/show.html",
            "nest/cats.e2e.spec.ts -request-> nest/cats.controller.ts:Cats.one",
        ),
        absent=(
            "src/test/java/OwnersTest.java -> src/main/java/Owners.java:Owners.add",
            "src/test/java/OwnersTest.java -> src/main/java/Remote.java",
            "nest/cats.e2e.spec.ts -> nest/cats.controller.ts:Cats.add",
        ),
    ),
    Case(
        "the files of Next.js",
        {
            "package.json": '{"dependencies": {"next": "15"}}',
            "src/app/api/notes/[id]/route.ts": "export function GET() {}\nexport function DELETE() {}\n",
            "src/app/(main)/notes/page.tsx": "export default function Notes() {}\n",
            "pages/api/ping.ts": "export default function ping() {}\n",
            "src/ui.tsx": "export const load = (id) => fetch(`/api/notes/${id}`)\n"
            "export const up = () => fetch('/api/ping')\n"
            'export const Nav = () => <Link href="/notes" />\n',
            "other/package.json": "{}",
            "other/pages/api/pong.ts": "export default function pong() {}\n",
            "other/use.ts": "fetch('/api/pong')\nfetch('/notes')\n",
        },
        uses=(
            "src/ui.tsx:load -request-> src/app/api/notes/[id]/route.ts:GET",
            "src/ui.tsx:up -request-> pages/api/ping.ts:ping",
            "src/ui.tsx -link-> src/app/(main)/notes/page.tsx:Notes",
        ),
        absent=(
            "src/ui.tsx -> src/app/api/notes/[id]/route.ts:DELETE",
            "other/use.ts -> other/pages/api/pong.ts",
            "other/use.ts -> src/app/(main)/notes/page.tsx",
        ),
    ),
    Case(
        "an Express router that is made and mounted in place",
        {
            "app.js": "const app = express()\napp.use('/api/users', require('./users'))\n",
            "users.js": "const r = require('express').Router()\nr.get('/:id', show)\nfunction show() {}\n"
            "module.exports = r\n",
            "a.test.js": "request(app).get('/api/users/1')\n",
            "b.test.js": "request(app).get('/api/carts/1')\n",
            "a.cy.js": "cy.visit('/api/users/1')\n",
            "b.cy.js": "cy.visit('/users/1')\n",
        },
        uses=("a.test.js -request-> users.js:show", "a.cy.js -request-> users.js:show"),
        absent=("b.test.js -> users.js", "b.cy.js -> users.js"),
    ),
]
