import json

from tests.graph.languages import Case

WORKSPACE = {
    "packages/ui/package.json": json.dumps({"name": "@acme/ui", "main": "src/index.ts"}),
    "packages/ui/src/index.ts": "export const ui = 1\n",
    "packages/app/main.ts": "import { ui } from '@acme/ui'\n",
}
LINKED = {"packages/app/main.ts": ["packages/ui/src/index.ts"]}
ALIASED = {"src/db.ts": "export const db = 1\n", "src/main.ts": "import { db } from '#app/db'\n"}
TSCONFIG = (
    '{\r\n  // aliases\r\n  "compilerOptions": { /* "baseUrl": "x", */ "paths": {"#app/*": ["./src/*",],},},\r\n}\r\n'
)

MODULES = [
    Case(
        "every form of import",
        {
            "tax.js": "export function rate() {}\nexport function other() {}\n",
            "named.js": "import { rate } from './tax.js'\nrate()\n",
            "alias.js": "import { rate as r } from './tax'\nr()\n",
            "space.js": "import * as tax from './tax'\ntax.rate()\n",
            "awaited.js": "async function f() {\n  const { rate } = await import('./tax')\n  rate()\n}\n",
            "inline.js": "async function f() { (await import(/* chunk */ './tax')).rate() }\n",
            "then.js": "import('./tax').then((tax) => tax.rate())\n",
            "taken.js": "import(`./tax`).then(({ rate: r }) => r())\n",
            "effect.js": "import './tax'\n",
        },
        imports={f"{name}.js": ["tax.js"] for name in ("named", "space", "awaited", "inline", "then", "effect")},
        uses=tuple(
            f"{name}.js -> tax.js:rate" for name in ("named", "alias", "space", "awaited", "inline", "then", "taken")
        ),
        absent=tuple(f"{name}.js -> tax.js:other" for name in ("space", "awaited", "inline", "then", "effect")),
    ),
    Case(
        "default exports",
        {
            "a.js": "export default function make() {}\n",
            "b.js": "export default () => 1\n",
            "c.js": "class C {}\nexport default C\n",
            "d.js": "export default class { run() {} }\n",
            "e.js": "export default { go() {} }\n",
            "use.js": "import a from './a'; import b from './b'; import c from './c'\n"
            "import D from './d'; import e from './e'\nfunction f() { a(); b(); new c(); new D().run(); e.go() }\n",
        },
        uses=tuple(
            f"use.js:f -> {end}"
            for end in ("a.js:make", "b.js:default", "c.js:C", "d.js:default.run", "e.js:default.go")
        ),
    ),
    Case(
        "barrels",
        {
            "lib/index.ts": "export { default as Button } from './button'\nexport * from './a'\n"
            "export type * from './b'\nexport * as text from './text'\nexport * from './index'\n",
            "lib/button.ts": "export default function Button() {}\n",
            "lib/a.ts": "function helper() {}\nconst inner = 1\nexport { inner as outer }\n",
            "lib/b.ts": "export function helper() {}\n",
            "lib/text.ts": "export const trim = () => 1\n",
            "lib/page.ts": "import { Button, helper, outer, text } from '.'\n"
            "export const page = () => [Button(), helper(), outer, text.trim()]\n",
        },
        imports={"lib/page.ts": ["lib/index.ts"]},
        uses=tuple(
            f"lib/page.ts:page -> lib/{end}"
            for end in ("button.ts:Button", "index.ts:Button", "b.ts:helper", "a.ts:inner", "text.ts:trim")
        ),
        absent=("lib/page.ts -> lib/a.ts:helper",),
    ),
    Case(
        "a re-export binds nothing in its own file",
        {
            "a.ts": "export function fetch() {}\nexport function open() {}\n",
            "b.ts": "export * from './a'\nexport { open } from './a'\nfunction f() { fetch(); open() }\n",
        },
        absent=("b.ts:f -> a.ts:fetch", "b.ts:f -> a.ts:open"),
    ),
    Case(
        "CommonJS",
        {
            "one.js": "function a() {}\nfunction b() {}\nfunction hidden() {}\n"
            "module.exports = { a, second: b, c() { this.d() }, d: () => 1, LIMIT: 3, ...require('./two') }\n",
            "two.js": "exports.e = function () {}\nmodule.exports.f = () => exports.e()\n",
            "whole.js": "const one = require('./one')\nfunction go() { one.a(); one.c(); one.e(); one.hidden() }\n",
            "parts.js": "const { second, LIMIT: most } = require('./one'), f = require('./two').f\n"
            "function go() { second(most); f() }\n",
            "late.js": "function go() {\n  const two = require('./two')\n  two.e()\n}\n",
            "modern.mjs": "import two, { f } from './two.js'\ntwo.e(); f()\n",
        },
        imports={"parts.js": ["one.js", "two.js"], "late.js": ["two.js"]},
        uses=(
            *(f"whole.js:go -> {end}" for end in ("one.js:a", "one.js:exports.c", "two.js:exports.e")),
            *(f"parts.js:go -> {end}" for end in ("one.js:b", "one.js:exports.LIMIT", "two.js:exports.f")),
            "one.js:exports.c -> one.js:exports.d",
            "two.js:exports.f -> two.js:exports.e",
            "late.js:go -> two.js:exports.e",
            "modern.mjs -> two.js:exports.e",
            "modern.mjs -> two.js:exports.f",
        ),
        absent=("whole.js -> one.js:b", "whole.js -> one.js:hidden", "parts.js -> one.js:a"),
    ),
    Case(
        "a function or a class as the whole module",
        {
            "index.js": "module.exports = require('./lib/app')\n",
            "lib/app.js": "exports = module.exports = create\nfunction create() {}\nexports.View = require('./view')\n",
            "lib/view.js": "module.exports = class View { render() {} }\n",
            "lib/old.ts": "function old() {}\nexport = old\n",
            "test/app.js": "var app = require('..')\nclass Page extends app.View { render() {} }\napp()\n",
            "test/old.ts": "import old = require('../lib/old')\nold()\n",
        },
        imports={"test/app.js": ["index.js"], "test/old.ts": ["lib/old.ts"]},
        uses=(
            "test/app.js -> lib/app.js:create",
            "test/app.js:Page.render -> lib/view.js:View.render",
            "test/old.ts -> lib/old.ts:old",
        ),
    ),
    Case(
        "a module that is passed on whole",
        {
            "routes.js": "export function list() {}\nfunction hidden() {}\n",
            "page.js": "export default function Page() {}\n",
            "app.js": "import * as routes from './routes'\nmount(routes)\nconst Lazy = lazy(() => import('./page'))\n",
        },
        uses=("app.js -> routes.js:list", "app.js:Lazy -> page.js:Page"),
        absent=("app.js -> routes.js:hidden",),
    ),
    Case(
        "extensions, index files and assets",
        {
            "main.ts": "import './a.js'; import './b.mjs'; import './c.jsx'; import './d'; import './d/'\n"
            "import './user.service'; import './e.css'; import logo from './f.svg?url'; import './missing'\n"
            "import data from './g.json' with { type: 'json' }\nfunction f() { return data.name }\n",
            "main.cjs": "require('./g'); require('./a.js'); require('../outside'); require(name); require('')\n",
            **dict.fromkeys(("a.ts", "a.js", "b.mts", "c.tsx", "d.ts", "d/index.js", "user.service.ts"), ""),
            **dict.fromkeys(("e.css", "f.svg", "g.json"), "{}"),
        },
        imports={
            "main.ts": ["a.ts", "b.mts", "c.tsx", "d.ts", "d/index.js", "user.service.ts", "e.css", "f.svg", "g.json"],
            "main.cjs": ["g.json", "a.js"],
        },
        uses=("main.ts:f -> g.json",),
    ),
    Case(
        "declarations beside their implementation",
        {
            "lib.d.ts": "export declare function run(): void\n",
            "lib.js": "exports.run = function () {}\n",
            "use.ts": "import { run } from './lib'\nrun()\n",
        },
        imports={"use.ts": ["lib.d.ts"]},
        uses=("use.ts -> lib.d.ts:run", "use.ts -> lib.js:exports.run"),
    ),
    Case(
        "files that are named but not imported",
        {
            "a.test.js": "vi.mock('./a', () => ({}))\nconst real = jest.requireActual('./b')\nreal.run()\n"
            "new Worker(new URL('./worker.js', import.meta.url))\nnew URL('./c.js', base)\n"
            "const load = (name) => import(`./locales/${name}.json`)\nimport.meta.glob('./pages/**/*.js')\n"
            "// require('./c')\nconst text = \"import('./c')\"\nother.require('./c')\n",
            **dict.fromkeys(("a.js", "b.js", "c.js", "worker.js", "pages/deep/p.js"), "export function run() {}\n"),
            "locales/en.json": "{}",
        },
        imports={"a.test.js": ["b.js"]},
        uses=(
            *(f"a.test.js -> {end}" for end in ("a.js", "b.js:run", "worker.js", "pages/deep/p.js:run")),
            "a.test.js:load -> locales/en.json",
        ),
        absent=("a.test.js -> c.js",),
    ),
    Case(
        "imports in comments and augmentations",
        {
            "a.js": "/** @import { A } from './t' */\n/** @type {import('./u').B} */\nlet b\n"
            "/** @example await import('./v') */\n",
            "b.ts": "/// <reference path=\"v.ts\" />\nexport {}\ndeclare module './t' { interface A { x: 1 } }\n",
            **dict.fromkeys(("t.ts", "u.ts", "v.ts"), ""),
        },
        imports={"a.js": ["t.ts", "u.ts"], "b.ts": ["v.ts", "t.ts"]},
    ),
]

PROJECTS = [
    Case(
        "the nearest tsconfig",
        {
            f"{package}/{path}": text
            for package in ("one", "two")
            for path, text in {
                "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./code/*"]}}}',
                "code/db.ts": "",
                "code/main.ts": "import '@/db'\n",
            }.items()
        },
        imports={f"{package}/code/main.ts": [f"{package}/code/db.ts"] for package in ("one", "two")},
    ),
    *(
        Case(
            f"a tsconfig with comments, in {encoding}",
            {"tsconfig.json": TSCONFIG.encode(encoding), **ALIASED},
            imports={"src/main.ts": ["src/db.ts"]},
        )
        for encoding in ("utf-8-sig", "utf-16")
    ),
    Case(
        "extends, baseUrl and the longest prefix",
        {
            "config/base.json": '{"extends": "./base", "compilerOptions": {"baseUrl": "../src"}}',
            "config/paths.json": '{"compilerOptions": {"paths": {"x/*": ["no/*"], "x/y/*": ["gone/*", "yes/*"],'
            ' "own": ["${configDir}/own.ts"]}}}',
            "app/jsconfig.json": '{"extends": ["../config/base.json", "../config/paths", "@tsconfig/node20"]}',
            "app/main.js": "import 'util/a'; import 'x/y/b'; import 'own'; import 'react'\n",
            **dict.fromkeys(("src/util/a.js", "src/yes/b.js", "src/no/y/b.js", "app/own.ts", "react.js"), ""),
        },
        imports={"app/main.js": ["src/util/a.js", "src/yes/b.js", "app/own.ts"]},
    ),
    Case(
        "project references and rootDirs",
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./tools"}, {"path": "./tsconfig.app.json"}]}',
            "tools/tsconfig.json": '{"compilerOptions": {"paths": {"#app/*": ["./*"]}}, '
            ' "references": [{"path": ".."}]}',
            "tsconfig.app.json": '{"include": ["src/**/*.ts"],'
            ' "compilerOptions": {"paths": {"#app/*": ["./src/*"]}, "rootDirs": ["src", "made"]}}',
            **ALIASED,
            "src/view.ts": "import './table'\n",
            **dict.fromkeys(("tools/db.ts", "made/table.ts"), ""),
        },
        imports={"src/main.ts": ["src/db.ts"], "src/view.ts": ["made/table.ts"]},
    ),
    Case(
        "a tsconfig from a workspace package",
        {
            "package.json": '{"workspaces": ["config"]}',
            "config/package.json": '{"name": "shared"}',
            "config/base.json": '{"compilerOptions": {"paths": {"#app/*": ["${configDir}/src/*"]}}}',
            "tsconfig.json": '{"extends": "shared/base.json"}',
            **ALIASED,
        },
        imports={"src/main.ts": ["src/db.ts"]},
    ),
    *(
        Case(f"a workspace {name}", {path: text, **WORKSPACE}, imports=LINKED)
        for name, path, text in (
            ("of npm", "package.json", '\ufeff{"workspaces": ["./packages/*"]}\r\n'),
            ("of Yarn", "package.json", '{"workspaces": {"packages": ["packages/{ui,app}"]}}'.encode("utf-16")),
            ("of Lerna", "lerna.json", '{"packages": ["packages/**"]}'),
            (
                "of pnpm",
                "pnpm-workspace.yaml",
                "# all\r\npackages:\r\n\r\n  # ours\r\n  - 'packages/*' # x\r\nb: 1\r\n",
            ),
            ("of pnpm, on one line", "pnpm-workspace.yaml", "packages: [docs, packages/*]\n"),
            ("by a file link", "packages/app/package.json", '{"dependencies": {"@acme/ui": "file:../ui"}}'),
        )
    ),
    Case(
        "a package outside the workspace is a library",
        {"pnpm-workspace.yaml": "packages:\n- packages/*\n- '!**/ui/**'\n", **WORKSPACE},
        imports={"packages/app/main.ts": []},
    ),
    Case(
        "exports, with build folders mapped back to source",
        {
            "package.json": '{"workspaces": ["*"]}',
            "ui/package.json": json.dumps(
                {
                    "name": "ui",
                    "exports": {
                        ".": {"types": "./dist/types/main.d.ts", "import": "./dist/esm/main.js"},
                        "./forms/*": "./generated/forms/*/index.js",
                        "./dual": {"import": "./modern.js", "require": "./old.js"},
                    },
                }
            ),
            "ui/tsconfig.json": '{"compilerOptions": {"outDir": "generated", "rootDir": "code"}}',
            "ui/code/forms/input/index.ts": "export { default as Input } from './input'\n",
            "ui/code/forms/input/input.ts": "export default class Input {}\n",
            **dict.fromkeys(("ui/src/main.ts", "ui/modern.js", "ui/old.js"), ""),
            "app/a.ts": "import 'ui'; import 'ui/dual'; import { Input } from 'ui/forms/input'\n",
            "app/b.js": "require('ui/dual'); require('../ui/dist/main')\n",
        },
        imports={
            "app/a.ts": ["ui/src/main.ts", "ui/modern.js", "ui/code/forms/input/index.ts"],
            "app/b.js": ["ui/old.js", "ui/src/main.ts"],
        },
        uses=("app/a.ts -> ui/code/forms/input/input.ts:Input",),
    ),
    Case(
        "an entry that only loads a bundle",
        {
            "package.json": '{"name": "@acme/kit"}',
            "index.js": "if (prod) module.exports = require('./dist/kit.cjs.prod.js')\n",
            "src/index.ts": "export function run() {}\n",
            "test.ts": "import { run } from '@acme/kit'\n",
        },
        imports={"test.ts": ["index.js"], "index.js": ["src/index.ts"]},
        uses=("test.ts -> src/index.ts:run",),
    ),
    Case(
        "imports, self-reference and a published copy",
        {
            "package.json": '{"name": "kit", "main": "dist/kit.min.js", "imports": {"#db/*": {"node": "./src/*.js"}}}',
            "src/index.js": "import '#db/pool'; import 'node:fs'; import 'fs'\n",
            **dict.fromkeys(("src/pool.js", "src/fs.js"), ""),
            "test/kit.js": "import 'kit'\n",
            "bench/package.json": '{"dependencies": {"kit": "^1.0.0"}}',
            "bench/run.js": "import 'kit'\n",
        },
        imports={"src/index.js": ["src/pool.js"], "test/kit.js": ["src/index.js"], "bench/run.js": []},
    ),
    Case(
        "the aliases that frameworks generate",
        {
            "web/package.json": "{}",
            "web/src/main.js": "import '@/a'; import '$lib'; import '$lib/b'; import '/src/c.js'\n",
            **dict.fromkeys(("web/src/a.js", "web/src/lib/index.js", "web/src/lib/b.js", "web/src/c.js"), ""),
        },
        imports={"web/src/main.js": ["web/src/a.js", "web/src/lib/index.js", "web/src/lib/b.js", "web/src/c.js"]},
    ),
    Case(
        "malformed manifests",
        {
            "package.json": '{"name": [], "main": 3, "exports": {".": [null, {}]}, "imports": {"#a": ""},'
            ' "workspaces": ["[", "{", 1, ""], "dependencies": []}',
            "tsconfig.json": '{"extends": 1, "references": [1], "compilerOptions": {"paths": {"*": 1}, "baseUrl": []}}',
            "lib/package.json": '{"main": "."',
            "lib/tsconfig.json": "[" * 5000,
            "lib/index.js": "import '#a'; import 'x'; import '@'\n",
            "main.js": "import './lib'; import '#a'; import 'x'; import '?'\n",
        },
        imports={"main.js": ["lib/index.js"]},
    ),
]

NAMES = [
    Case(
        "types, constants, enums and decorators",
        {
            "t.ts": "export interface User { name: string; greet(): void }\nexport type Id = string\n"
            "export type Props = { user: User }\nexport enum Role { Admin, Guest = 2 }\nexport const MOST = 3\n"
            "export namespace Text { export const trim = () => 1 }\nexport function logged() {}\n",
            "use.ts": "import type { User, Props } from './t'\nimport { Role, MOST, Text, logged } from './t'\n"
            "import trim = Text.trim\nfunction a(user?: User | null) { return user?.name }\n"
            "function b({ user }: Props) { user.greet() }\nfunction c() { return [Role.Admin, MOST, trim()] }\n"
            "type Key = import('./t').Id\nclass D {\n  @logged()\n  run() {}\n}\n",
        },
        uses=(
            "use.ts:a -> t.ts:User.name",
            "use.ts:b -> t.ts:User.greet",
            *(f"use.ts:c -> t.ts:{name}" for name in ("Role.Admin", "MOST", "Text.trim")),
            "use.ts:Key -> t.ts:Id",
            "use.ts:D.run -> t.ts:logged",
        ),
        absent=("use.ts -> t.ts:Role.Guest",),
    ),
    Case(
        "methods through declared, constructed and returned types",
        {
            "db.ts": "export interface Store { save(): void }\n"
            "export abstract class Base<T> { constructor() {}\n  close() {}\n  abstract open(): void }\n"
            "export class Db extends Base<Store> implements Store { save() { super.close() }\n  open() {} }\n"
            "export const connect = async (): Promise<Db> => pool\n",
            "app.ts": "import { Db, connect } from './db'\nclass App {\n  #own = new Db()\n"
            "  constructor(private readonly db: Db) {}\n  a() { this.db.save() }\n  b = () => this.#own.close()\n}\n"
            "async function c() { const db = await connect(); db.open() }\nfunction d(any) { any.save() }\n",
        },
        uses=(
            "app.ts:App.a -> db.ts:Db.save",
            "app.ts:App.b -> db.ts:Base.close",
            "app.ts:App.#own -> db.ts:Base.constructor",
            "app.ts:c -> db.ts:Db.open",
            "app.ts:d -> ?save",
            "db.ts:Db.save -> db.ts:Store.save",
            "db.ts:Db.save -> db.ts:Base.close",
            "db.ts:Db.open -> db.ts:Base.open",
        ),
        absent=("app.ts:d -> db.ts:Db.save",),
    ),
    Case(
        "an array or a literal is not the type that it names",
        {
            "t.ts": "export class User { find() {}\n  save() {} }\n",
            "use.ts": "import { User } from './t'\nfunction a(users: User[]) { users.find() }\n"
            "function b({ user }: { name: string; user: User }) { user.save() }\n"
            "function c(name: string) { name.trim() }\n",
        },
        uses=("use.ts:a -> t.ts:User", "use.ts:b -> t.ts:User.save"),
        absent=("use.ts -> t.ts:User.find", "use.ts -> ?trim"),
    ),
    Case(
        "valid code that a grammar trips over",
        {
            "t.ts": "export interface Get {\n  <K>(key: K): Box<K>\n  // again\n  <K>(): K\n  in?: 1\n  last: 1\n}\n",
            "flow.js": "export class Pool {\n  take(size: number): ?Item {}\n}\n"
            "export const Row = (pool: Pool) => <p class='row'>{pool.take(1)}</p>\n",
        },
        uses=("flow.js:Row -> flow.js:Pool.take",),
        defines=("t.ts:Get.in", "t.ts:Get.last"),
    ),
    Case(
        "prototypes and object literals",
        {
            "view.js": "function Base() {}\nBase.prototype = { close() {} }\nfunction View() {}\n"
            "util.inherits(View, Base)\nView.prototype.render = function render() { this.close() }\n"
            "Object.assign(View.prototype, { hide })\nfunction hide() {}\nmodule.exports = View\n",
            "app.js": "var app = exports = module.exports = {}\napp.init = function () { this.start() }\n"
            "app.start = function () {}\n",
            "umd.js": "(function () {\n  function inner() {}\n  exports.inner = inner\n})()\n",
            "use.js": "const View = require('./view'), app = require('./app')\n"
            "function a() { const view = new View(); view.render(); view.hide(); app.init() }\n"
            "function b() { View.prototype.close.call(this); require('./umd').inner() }\n",
        },
        uses=(
            *(f"use.js:a -> {end}" for end in ("view.js:View.render", "view.js:hide", "app.js:app.init")),
            "use.js:b -> view.js:Base.close",
            "use.js:b -> umd.js:inner",
            "view.js:View.render -> view.js:Base.close",
            "app.js:app.init -> app.js:app.start",
        ),
        absent=("use.js -> app.js:app.start", "use.js -> ?call"),
    ),
    Case(
        "a library's name and a platform global give no edge",
        {
            "package.json": '{"workspaces": ["*"]}',
            "log/package.json": '{"name": "log"}',
            "log/index.ts": "export function record() {}\nexport function fetch() {}\n",
            "server/a.ts": "import metrics from 'metrics'\nimport 'log'\nmetrics.record()\nfetch('/')\n",
            "server/b.js": "const metrics = require('metrics')\nmetrics.record()\n",
        },
        absent=(
            "server/a.ts -> log/index.ts:record",
            "server/a.ts -> log/index.ts:fetch",
            "server/a.ts -> ?record",
            "server/b.js -> ?record",
        ),
    ),
    Case(
        "local names hide imports",
        {
            "lib.ts": "export const a = 1, b = 1, c = 1, d = 1, e = 1\nexport type T = 1\n",
            "use.ts": "import { a, b, c, d, e, T } from './lib'\n"
            "function f<T>(a: T, [b]: T[]) {\n  for (const c of []) c\n  try {} catch (d) { d }\n"
            "  return { e: a + b }\n}\nfunction g() { if (1) { const a = 2 }\n  return { a } }\n",
        },
        uses=("use.ts:g -> lib.ts:a",),
        absent=tuple(f"use.ts:f -> lib.ts:{name}" for name in "abcdeT"),
    ),
    Case(
        "declared globals",
        {
            "one/tsconfig.json": "{}",
            "one/env.d.ts": "declare module '*.svg' {}\ndeclare const DEV: boolean\ninterface Array<T> { last(): T }\n",
            "one/more.ts": "export {}\ndeclare global { function track(): void }\n",
            "one/use.ts": "if (DEV) track(Array.of())\n",
            "two/tsconfig.json": "{}",
            "two/use.ts": "if (DEV) track()\n",
        },
        uses=("one/use.ts -> one/env.d.ts:DEV", "one/use.ts -> one/more.ts:track"),
        absent=("one/use.ts -> one/env.d.ts:Array", "two/use.ts -> one/env.d.ts", "two/use.ts -> one/more.ts"),
    ),
    Case(
        "a syntax error, and UTF-16",
        {
            "lib.ts": "export function é() {}\n".encode("utf-16"),
            "bad.ts": "export function a() {\n  call(1, {\n\nimport { é } from './lib'\nexport function b() { é() }\n",
            "bad.js": "const s = `open\nconst lib = require('./lib')\nfunction c() { lib.é() }\n",
        },
        imports={"bad.ts": ["lib.ts"], "bad.js": ["lib.ts"]},
        uses=("bad.ts:b -> lib.ts:é", "bad.js:c -> lib.ts:é"),
    ),
]

COMPONENTS = [
    Case(
        "JSX",
        {
            "ui.jsx": "export const Card = () => <p />\nexport const Menu = { Item() {} }\nexport const label = 1\n",
            **{
                f"page.{suffix}": "import { Card, Menu, label } from './ui'\n"
                "const Page = () => <Card><Menu.Item /><label>x</label></Card>\n"
                for suffix in ("js", "tsx")
            },
        },
        uses=tuple(
            f"page.{suffix}:Page -> ui.jsx:{name}" for suffix in ("js", "tsx") for name in ("Card", "Menu.Item")
        ),
        absent=("page.js:Page -> ui.jsx:label", "page.tsx:Page -> ui.jsx:label"),
    ),
    Case(
        "Vue",
        {
            "format.ts": "export const price = () => 1, title = 1, vFocus = {}, word = 1\n",
            "MyButton.vue": "<template><button /></template>\n",
            "components/Badge.vue": '<script lang="tsx">export default { render: () => <b /> }</script>\n',
            "Outside.vue": '<script src="./outside.js"></script>\n<style src="./outside.css" />\n',
            "outside.js": "export default {}\n",
            "outside.css": "",
            "App.vue": "<!-- <script>import './outside'</script> -->\n"
            '<template>\n  <my-button v-focus :title="title">word {{ price() }}</my-button><Badge /><Outside />\n'
            '</template>\n<script setup lang="ts" generic="T extends A<B>">\nimport MyButton from \'./MyButton.vue\'\n'
            "import Outside from './Outside.vue'\nimport { price, title, vFocus, word } from './format'\n</script>\n",
            "main.js": "import App from './App.vue'\nmount(App)\n",
        },
        imports={"App.vue": ["MyButton.vue", "Outside.vue", "format.ts"], "Outside.vue": ["outside.js", "outside.css"]},
        uses=(
            *(f"App.vue:default -> format.ts:{name}" for name in ("price", "title", "vFocus")),
            *(f"App.vue:default -> {file}:default" for file in ("MyButton.vue", "components/Badge.vue", "outside.js")),
            "main.js -> App.vue:default",
        ),
        absent=("App.vue:default -> format.ts:word",),
        defines=("components/Badge.vue:default.render",),
    ),
    Case(
        "Svelte",
        {
            "state.js": "export const count = 1, tip = () => 1\n",
            "Row.svelte": "<script module>export function reset() {}</script>\n<p />\n",
            "App.svelte": "<script>\n  import Row, { reset } from './Row.svelte'\n"
            "  import { count, tip } from './state'\n</script>\n"
            "{#if $count}<Row use:tip onclick={() => { reset() }} />{/if}\n",
        },
        uses=tuple(
            f"App.svelte:default -> {end}"
            for end in ("Row.svelte:default", "Row.svelte:reset", "state.js:count", "state.js:tip")
        ),
    ),
]

CASES = MODULES + PROJECTS + NAMES + COMPONENTS
