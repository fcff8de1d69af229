"""The names that each language provides without an import."""

import builtins

_PYTHON = """
__file__ __path__ __builtins__ __class__ __annotations__ __module__ __qualname__ __cached__ __dict__ WindowsError exit
quit help _ reveal_type PythonFinalizationError unicode long xrange basestring unichr raw_input get_ipython self cls
super
"""
_GO = """
any append bool byte cap clear close comparable complex complex128 complex64 copy delete error false float32 float64
imag int int16 int32 int64 int8 iota len make max min new nil panic print println real recover rune string true uint
uint16 uint32 uint64 uint8 uintptr _ C
"""
# Only functions in lower case: capitalised globals are too many to list, and differ from one platform to the next.
_JAVASCRIPT = """
require import super eval isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent
escape unescape setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate queueMicrotask fetch
atob btoa structuredClone reportError alert confirm prompt open close print focus blur stop scroll scrollTo scrollBy
postMessage addEventListener removeEventListener dispatchEvent requestAnimationFrame cancelAnimationFrame
requestIdleCallback cancelIdleCallback getComputedStyle getSelection matchMedia createImageBitmap importScripts gc
define describe it test expect assert suite context specify before after beforeEach afterEach beforeAll afterAll setup
teardown xit xtest fit xdescribe fdescribe fail pending spyOn expectTypeOf assertType onTestFinished bench defineProps
defineEmits defineExpose defineOptions defineSlots defineModel withDefaults jQuery async
"""

PROVIDED = {
    "python": frozenset({*dir(builtins), *_PYTHON.split()}),
    "go": frozenset(_GO.split()),
    "javascript": frozenset(_JAVASCRIPT.split()),
}
