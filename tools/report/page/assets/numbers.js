// Numbers as text. Unknown is "n/a", and nothing is rounded to 0.

/** @type {(number: number | null, significant: number, leastDecimals: number) => string} */
function digits(number, significant, leastDecimals) {
  if (number === null) return "n/a";
  if (number === 0) return "0";
  const decimals = Math.max(leastDecimals, significant - 1 - Math.floor(Math.log10(Math.abs(number))));
  return decimals > 10 ? number.toExponential(significant - 1) : number.toFixed(decimals);
}

/** @param {number | null} number */
const seconds = (number) => digits(number, 1, 3);
/** @param {number | null} share */
const percent = (share) => (share === null || !Number.isFinite(share) ? "n/a" : `${digits(100 * share, 1, 1)}%`);
/** @param {string} text */
const grouped = (text) => text.replace(/^-?\d{5,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "\u202f"));
/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
/** @type {(number: number, least: number, most: number) => number} */
const clamp = (number, least, most) => Math.max(least, Math.min(number, most));

/** @param {number | null} number In seconds. */
function duration(number) {
  if (number === null) return "n/a";
  const step = number === 0 ? 0 : clamp(Math.ceil(-Math.log10(number) / 3), 0, 3);
  return `${digits(number * 1000 ** step, 3, 0)} ${["s", "ms", "\u00b5s", "ns"][step]}`;
}

/** @param {number | null} bytes */
function size(bytes) {
  if (bytes === null) return "n/a";
  const step = clamp(Math.floor(Math.log10(bytes) / 3), 0, 4);
  return `${digits(bytes / 1000 ** step, 3, 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

/** @param {Count} count */
function count([value, coverage]) {
  return (value !== null && coverage < 1 ? "~" : "") + grouped(digits(value, Number.isInteger(value) ? 1 : 4, 0));
}
