// Numbers and names as people read them.

const LANGUAGE = "en";
const FIGURES = new Intl.NumberFormat(LANGUAGE, { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat(LANGUAGE, { maximumFractionDigits: 0 });
const DECIMALS = new Intl.NumberFormat(LANGUAGE, { maximumFractionDigits: 3 });
const COMPACT = new Intl.NumberFormat(LANGUAGE, {
  notation: "compact",
  maximumSignificantDigits: 4,
});
const IN_WORDS = new Intl.NumberFormat(LANGUAGE, { notation: "compact", compactDisplay: "long" });

/** @type {Record<string, string>} */
export const GREEK = { alpha: "α", gamma: "γ", epsilon: "ε" };

/** @type {Record<string, string>} */
const ENDINGS = {
  wall: "Hit a wall",
  body: "Bit itself",
  collision: "Crashed",
  hole: "Fell in a hole",
  goal: "Reached the flag",
  starved: "Starved",
  truncated: "Ran out of time",
  won: "Filled the board",
};

/** @param {string} ending */
export const ended = (ending) => ENDINGS[ending] ?? `Ended (${spaced(ending)})`;

/** @param {string} text */
const signed = (text) => text.replace(/^-0$/, "0").replace(/^-/, "−");

/** Three significant figures, but whole thousands in full. @param {number} value */
export function number(value) {
  if (value !== 0 && Math.abs(value) < 1e-4) return signed(value.toExponential(0));
  return signed((Math.abs(value) < 1000 ? FIGURES : WHOLE).format(value));
}

/** @param {number} value */
export const decimals = (value) =>
  signed(DECIMALS.format(value)).replace(/^0$/, value ? "≈0" : "0");

/** A rate, in which 0.9999 is not 1. @param {number} value */
export const precise = (value) =>
  String(Number(value.toPrecision(value > 0.99 ? 6 : value < 0.001 ? 2 : 3)));

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/** For an axis. @param {number} value */
export const compact = (value) => signed(COMPACT.format(value));

/** A count that may be huge. @param {number} value */
export function huge(value) {
  if (value < 1e15) return (value < 1e7 ? WHOLE : IN_WORDS).format(value);
  const power = String(Math.floor(Math.log10(value)));
  return `over 10${power.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)])}`;
}

/** A mean score. Goals are 0 or 1, so their mean is a share. @param {number} score @param {string} name */
export const scored = (score, name) =>
  name === "goals" ? `${whole(100 * score)}%` : number(score);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} name */
export const spaced = (name) => String(name).replaceAll("_", " ");

/** @param {string} name */
export const titled = (name) => spaced(name).replace(/^./, (letter) => letter.toUpperCase());

/** What someone typed, as a number; NaN if it is none. @param {string} text */
export function typed(text) {
  const plain = text.trim().replace("−", "-");
  if (/^-?[1-9]\d{0,2}(,\d{3})+$/.test(plain)) return Number(plain.replaceAll(",", ""));
  return plain ? Number(plain.replace(",", ".")) : Number.NaN;
}
