// Runs the page's modules. app/page/scripts.py joins them into one script, which starts with this file.

/** @type {[Record<string, () => any>, Record<string, any>, Record<string, string[]>]} */
// @ts-expect-error It declares each module as a function, the packages that are here, and those that others need.
const [definitions, exportsOf, packagesOf] = [MODULES, PACKAGES, NEEDS];

/** Stands for an `import` statement. @param {string} name */
function needModule(name) {
  exportsOf[name] ??= definitions[name]();
  return exportsOf[name];
}

/** A browser remembers that an address failed, so each further try has its own. @type {Map<string, string>} */
const retries = new Map();

/** @param {string} name */
async function fetchPackage(name) {
  const address = import.meta.resolve(name);
  try {
    exportsOf[name] ??= await import(address + (retries.get(address) ?? ""));
  } catch (error) {
    retries.set(address, `#${performance.now()}`);
    throw error;
  }
}

/** Stands for `import(…)`. @param {string} name */
async function loadModule(name) {
  await Promise.all((packagesOf[name] ?? []).map(fetchPackage));
  return needModule(name);
}

// For tests and the browser's console: `await backpathModule("state/view")`.
Object.assign(globalThis, { backpathModule: loadModule });
