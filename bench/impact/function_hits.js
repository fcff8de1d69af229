// A Jest reporter that records which functions each test file runs, for `python -m bench.reach`.
// In the project's folder: npx jest --coverage --coverageReporters=none --reporters=PATH/function_hits.js
const fs = require("fs");
const path = require("path");

const load = (name) => require(require.resolve(name, { paths: [process.cwd()] }));
const OUTPUT = ".function-hits.jsonl";

module.exports = class FunctionHits {
  onRunStart() {
    fs.writeFileSync(OUTPUT, "");
  }

  async onTestResult(test, result) {
    const used = Object.entries(result.coverage ?? {}).filter(([, file]) => Object.values(file.f).some(Boolean));
    const compiled = load("istanbul-lib-coverage").createCoverageMap(Object.fromEntries(used));
    const sources = await load("istanbul-lib-source-maps").createSourceMapStore().transformCoverage(compiled);
    const functions = sources.files().flatMap((file) => {
      const { f: counts, fnMap } = sources.fileCoverageFor(file);
      const hit = Object.keys(counts).filter((id) => counts[id]);
      return hit.map((id) => `${path.relative(".", file)}:${fnMap[id].decl.start.line}`);
    });
    fs.appendFileSync(OUTPUT, JSON.stringify({ test: path.relative(".", test.path), functions }) + "\n");
  }
};
