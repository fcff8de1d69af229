"""The two functions that the Ruby runners' samples test."""

SOURCES = {
    f"lib/{name.lower()}.rb": f"module {name}\n  def self.of(a, b)\n    {body}\n  end\nend\n"
    for name, body in (("Add", "a + b"), ("Sub", "a - b"))
}
CASES = (("Add", 5), ("Sub", 1))
