from tests.graph.languages import Case

CASES = [
    Case(
        "Django's and Jinja's tags",
        {
            "shop/models.py": "class Order:\n    def total(self): ...\n    def weight(self): ...\n",
            "shop/views.py": "def show(request):\n    return render(request, 'shop/order.html')\n"
            "def mail(kind):\n    return render_to_string(f'mail/{kind}.txt')\n",
            "shop/context_processors.py": "def brand(request):\n    return {'logo': 1}\n",
            "shop/templatetags/money.py": "register = template.Library()\n@register.filter(name='euros')\n"
            "def in_euros(x): ...\n"
            "@register.simple_tag\ndef banner(): ...\n@register.filter\ndef unused(x): ...\n",
            "templates/base.html": "{% load money %}{% banner %}{{ logo }}"
            "<script src=\"{% static 'js/app.js' %}\"></script>\n",
            "templates/admin/base.html": "",
            "templates/row.html": "",
            "templates/old.html": "",
            "templates/mail/sent.txt": "{{ parcel.weight }}\n",
            "static/js/app.js": "",
            "templates/shop/order.html": "{% extends 'base.html' %}\n{% include \"row.html\" with a='old.html' %}\n"
            "{{ order.total|euros }}\n{# {% include 'old.html' %} #}\n"
            "{% comment %}{{ order.weight|unused }}{% endcomment %}\n",
        },
        uses=(
            "shop/views.py:show -template-> templates/shop/order.html",
            "shop/views.py:mail -template-> templates/mail/sent.txt",
            "templates/shop/order.html -template-> templates/base.html",
            "templates/shop/order.html -template-> templates/row.html",
            "templates/shop/order.html -template-> shop/models.py:Order.total",
            "templates/shop/order.html -template-> shop/templatetags/money.py:in_euros",
            "templates/base.html -template-> shop/templatetags/money.py:banner",
            "templates/base.html -template-> shop/context_processors.py:brand",
            "templates/base.html -file-> static/js/app.js",
            "templates/mail/sent.txt -> ?weight",
        ),
        absent=tuple(
            f"templates/shop/order.html -> {end}"
            for end in (
                *("templates/old.html", "templates/admin/base.html"),
                *("shop/models.py:Order.weight", "shop/templatetags/money.py:unused"),
            )
        ),
    ),
    Case(
        "Twig, and Jinja's registered helpers",
        {
            "src/Ext.php": "<?php\nclass Ext {\n"
            "  function getFilters() { return [new TwigFilter('price', [$this, 'format'])]; }\n"
            "  function format() {}\n  function price() {}\n}\n",
            "src/Page.php": "<?php\nfunction page() { return $twig->render('shop/list.html.twig'); }\n",
            "templates/shop/list.html.twig": "{% extends 'layout.html.twig' %}{{ 3|price }}\n",
            "templates/layout.html.twig": "",
            "web/app.py": "def slug(x): ...\ndef spare(x): ...\napp.jinja_env.filters['slugged'] = slug\n",
            "web/templates/a.j2": "{{ name|slugged }} {{ name|spare }}\n",
        },
        uses=(
            "src/Page.php:page -template-> templates/shop/list.html.twig",
            "templates/shop/list.html.twig -template-> templates/layout.html.twig",
            "templates/shop/list.html.twig -template-> src/Ext.php:Ext.format",
            "web/templates/a.j2 -template-> web/app.py:slug",
        ),
        absent=("templates/shop/list.html.twig -> src/Ext.php:Ext.price", "web/templates/a.j2 -> web/app.py:spare"),
    ),
    Case(
        "ERB and Haml",
        {
            "app/controllers/posts_controller.rb": "class PostsController\n  helper_method :admin?\n  def show; end\n"
            "  def create\n    render :new\n  end\n  def admin?; end\n  def hidden; end\nend\n",
            "app/models/post.rb": "class Post\n  def title; end\n  def draft; end\n  def self.latest; end\nend\n",
            "app/helpers/posts_helper.rb": "module PostsHelper\n  def badge; end\nend\n",
            "app/views/layouts/posts.html.erb": "",
            "app/views/posts/show.html.erb": "<%= @post.title %> <%= badge if admin? || hidden %>\n<%# @post.draft %>\n"
            "<% Post.latest.each do |p| %>\n<%= render 'form' %><%= render @comments %>\n<% end %>\nrender 'new'\n",
            "app/views/posts/new.html.haml": "= render partial: 'shared/note'\n%p= badge\n",
            "app/views/posts/_form.html.erb": "",
            "app/views/users/_form.html.erb": "",
            "app/views/shared/_note.html.erb": "",
            "app/views/comments/_comment.html.erb": "",
        },
        uses=(
            "app/controllers/posts_controller.rb:PostsController.show -template-> app/views/posts/show.html.erb",
            "app/controllers/posts_controller.rb:PostsController.create -template-> app/views/posts/new.html.haml",
            "app/controllers/posts_controller.rb:PostsController -template-> app/views/layouts/posts.html.erb",
            *(
                f"app/views/posts/show.html.erb -> app/{end}"
                for end in (
                    *(
                        "models/post.rb:Post.title",
                        "models/post.rb:Post.latest",
                        "helpers/posts_helper.rb:PostsHelper.badge",
                    ),
                    *("views/posts/_form.html.erb", "views/comments/_comment.html.erb"),
                    "controllers/posts_controller.rb:PostsController.admin?",
                )
            ),
            "app/views/posts/new.html.haml -template-> app/views/shared/_note.html.erb",
            "app/views/posts/new.html.haml -template-> app/helpers/posts_helper.rb:PostsHelper.badge",
        ),
        absent=tuple(
            f"app/views/posts/show.html.erb -> app/{end}"
            for end in (
                *("models/post.rb:Post.draft", "views/users/_form.html.erb", "views/posts/new.html.haml"),
                "controllers/posts_controller.rb:PostsController.hidden",
            )
        ),
    ),
    Case(
        "Blade",
        {
            "app/Pages.php": "<?php\nfunction show() { return view('pages.show'); }\nfunction money() {}\n",
            "app/Models/Page.php": "<?php\nclass Page {\n  function url() {}\n  function old() {}\n}\n",
            "app/View/Components/Alert.php": "<?php\nclass Alert {\n  function render() {}\n}\n",
            "resources/views/pages/show.blade.php": "@extends('layouts.base')\n@includeWhen($a, 'pages.row')\n"
            "<x-alert /> <x-forms.input />\n{{ $page->url() }} @if(money()) x @endif\n"
            "{{-- @include('pages.old') $page->old() --}}\n",
            **{f"resources/views/{name}.blade.php": "" for name in ("layouts/base", "pages/row", "pages/old")},
            "resources/views/components/forms/input.blade.php": "",
        },
        uses=(
            "app/Pages.php:show -template-> resources/views/pages/show.blade.php",
            *(
                f"resources/views/pages/show.blade.php -> {end}"
                for end in (
                    *(
                        f"resources/views/{name}.blade.php"
                        for name in ("layouts/base", "pages/row", "components/forms/input")
                    ),
                    *(
                        "app/Models/Page.php:Page.url",
                        "app/Pages.php:money",
                        "app/View/Components/Alert.php:Alert.render",
                    ),
                )
            ),
        ),
        absent=(
            "resources/views/pages/show.blade.php -> resources/views/pages/old.blade.php",
            "resources/views/pages/show.blade.php -> app/Models/Page.php:Page.old",
        ),
    ),
    Case(
        "Go's templates",
        {
            "web/web.go": "package web\ntype Entry struct{ Title string }\nfunc shorten() {}\nfunc spare() {}\n"
            'var funcs = template.FuncMap{"short": shorten}\nfunc Show() { t.ExecuteTemplate(w, "page", nil) }\n',
            "web/templates/page.tmpl": '{{ define "page" }}{{ template "head" . }}'
            "{{ .entry.Title | short }}{{ spare }}\n"
            '{{/* template "foot" */}}{{ template "body" }}{{ end }}\n',
            "web/templates/head.tmpl": '{{ define "head" }}{{ end }}{{ define "body" }}{{ end }}\n',
            "web/templates/foot.tmpl": '{{ define "foot" }}{{ end }}{{ define "body" }}{{ end }}\n',
        },
        uses=(
            "web/web.go:Show -template-> web/templates/page.tmpl",
            *(
                f"web/templates/page.tmpl -template-> web/{end}"
                for end in ("templates/head.tmpl", "web.go:shorten", "web.go:Entry.Title")
            ),
        ),
        absent=("web/templates/page.tmpl -> web/templates/foot.tmpl", "web/templates/page.tmpl -> web/web.go:spare"),
    ),
    Case(
        "Angular",
        {
            "cart.service.ts": "export class Cart {\n  total() {}\n  empty() {}\n}\n",
            "money.pipe.ts": "import { Pipe } from '@angular/core'\n@Pipe({ name: 'money' })\nexport class Money {\n"
            "  transform() {}\n}\n",
            "row.component.ts": "import { Component } from '@angular/core'\nimport { Cart } from './cart.service'\n"
            "@Component({ selector: 'app-row', template: `<i (click)=\"cart.empty()\"></i>` })\n"
            "export class Row {\n  constructor(public cart: Cart) {}\n}\n",
            "list.component.ts": "import { Component, inject } from '@angular/core'\n"
            "import { Cart } from './cart.service'\n"
            "@Component({ templateUrl: './list.component.html' })\nexport class List {\n  cart = inject(Cart)\n"
            "  open() {}\n}\n",
            "list.component.html": '@if (open()) {\n<app-row [sum]="cart.total() | money" />\n}\n'
            "<!-- {{ cart.empty() }} -->\n",
            "static.html": "<app-row>{{ cart.total() }}</app-row>\n",
        },
        uses=(
            "list.component.ts:List -template-> list.component.html",
            *(
                f"list.component.html -template-> {end}"
                for end in (
                    "cart.service.ts:Cart.total",
                    "row.component.ts:Row",
                    "money.pipe.ts:Money.transform",
                    "list.component.ts:List.open",
                )
            ),
            "row.component.ts:Row -template-> cart.service.ts:Cart.empty",
        ),
        absent=(
            "list.component.html -> cart.service.ts:Cart.empty",
            "static.html -> row.component.ts",
            "static.html -> cart.service.ts",
        ),
    ),
    Case(
        "the partials of EJS, Handlebars and Pug",
        {
            "app.js": "exports.home = (res) => res.render('home')\nexports.chart = (c) => c.render('list.js')\n",
            "views/home.ejs": "<%- include('parts/head') %> include('parts/foot')\n",
            **dict.fromkeys(
                ("views/parts/head.ejs", "views/parts/foot.ejs", "views/partials/nav.hbs", "views/base.pug"), ""
            ),
            "views/list.hbs": "{{> nav}}\n",
            "views/page.pug": "extends base\n",
        },
        uses=(
            "app.js:exports.home -template-> views/home.ejs",
            "views/home.ejs -template-> views/parts/head.ejs",
            "views/list.hbs -template-> views/partials/nav.hbs",
            "views/page.pug -template-> views/base.pug",
        ),
        absent=("views/home.ejs -> views/parts/foot.ejs", "app.js -> views/list.hbs"),
    ),
    Case(
        "the links and forms of HTML",
        {
            "app.py": "from flask import Flask\napp = Flask('a')\n@app.get('/notes/<id>')\ndef show(id): ...\n"
            "@app.post('/notes')\ndef add(): ...\n@app.get('/notes')\ndef index(): ...\n",
            "templates/a.html": '<a href="/notes/{{ id }}"></a><form action="/notes" method="post"></form>\n'
            '<!-- <a href="/notes"> --><a href="https://example.com/notes"></a>\n',
            "tests/data/saved.html": '<a href="/notes">\n',
        },
        uses=("templates/a.html -link-> app.py:show", "templates/a.html -link-> app.py:add"),
        absent=("templates/a.html -> app.py:index", "tests/data/saved.html -> app.py"),
    ),
    Case(
        "Stimulus",
        {
            "js/controllers/cart/line_item_controller.js": "export default class extends Controller {\n"
            "  add() {}\n  drop() {}\n}\n",
            "views/a.html.erb": '<a data-controller="cart--line-item" data-action="click->cart--line-item#add">',
            "views/b.html.erb": '<a data-controller="line-item" data-action="drop">',
        },
        uses=(
            "views/a.html.erb -template-> js/controllers/cart/line_item_controller.js:default",
            "views/a.html.erb -template-> js/controllers/cart/line_item_controller.js:default.add",
        ),
        absent=(
            "views/a.html.erb -> js/controllers/cart/line_item_controller.js:default.drop",
            "views/b.html.erb -> js/controllers/cart/line_item_controller.js",
        ),
    ),
    Case(
        "the default templates of Django's generic views",
        {
            "shop/views.py": "class Books(Mixin, generic.ListView):\n    model = models.Book\n\n"
            "class One(DetailView):\n    model = Book\n    template_name = 'one.html'\n",
            **dict.fromkeys(("shop/templates/shop/book_list.html", "shop/templates/shop/book_detail.html"), "<p>"),
        },
        uses=("shop/views.py:Books -template-> shop/templates/shop/book_list.html",),
        absent=("shop/views.py -> shop/templates/shop/book_detail.html",),
    ),
    Case(
        "custom elements and global components",
        {
            "src/clock.js": "export class Clock {}\ncustomElements.define('shop-clock', Clock)\n",
            "src/kit/Knob.vue": "<template><p/></template>\n",
            "src/main.js": "import Knob from './kit/Knob.vue'\napp.component('BaseButton', Knob)\n",
            "src/App.vue": "<template>\n<base-button/>\n</template>\n",
            "a.html": "<shop-clock></shop-clock>",
            "b.html": "<!-- <shop-clock> --><shop-clocks>",
        },
        uses=("a.html -template-> src/clock.js:Clock", "src/App.vue:default -> src/kit/Knob.vue:default"),
        absent=("b.html -> src/clock.js",),
    ),
]
