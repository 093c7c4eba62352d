// Which rows a search finds: word by word, without accents or punctuation, and races exactly.

const SEPARATORS = /[^\p{L}\p{N}]+/u;
const RATING = /\b(safe|likely|lean)s?\s+(d(?:em\w*)?|r(?:ep\w*)?)\b/;
const RACE = /^([A-Z]{2})(?:-(\d+)|-[a-z-]+)?$/;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const partsOf = (word) => word.split(SEPARATORS).filter(Boolean);

// "Ocasio-Cortez" is found by either half, and by both run together.
function wordsOf(text) {
  return plain(text).split(/\s+/).flatMap((word) => [...partsOf(word), partsOf(word).join("")]);
}

// A number must be whole; any other word may be only begun.
function hasWord(words, typed) {
  if (/^\d+$/.test(typed)) return words.some((word) => word !== "" && Number(word) === Number(typed));
  return words.some((word) => word.startsWith(typed));
}

// "Michael" is also found as "Mike". `families` has the forms of each given name.
const withNicknames = (words, families) => words.flatMap((word) => (Object.hasOwn(families, word) ? families[word] : word));

// What a row can be found by: its `texts`, and its cells in the columns `district`, `state` and `rating`.
function searchable(texts, { district, state: place, rating }, { states, nicknames }) {
  const [, code, number] = RACE.exec(district ?? "") ?? [];
  const state = code ?? Object.keys(states).find((each) => place === each || place === states[each]);
  const words = withNicknames(wordsOf(texts.join(" ")), nicknames);
  return { state, number: Number(number), rating: plain(rating ?? ""), words, placeWords: wordsOf(`${place ?? ""} ${states[state] ?? ""}`) };
}

// The state, and the district if any, that a query names; and the rest of the query.
function placeIn(query, states) {
  const codes = new Map(Object.entries(states).flatMap(([code, name]) => [[plain(code), code], [plain(name), code]]));
  if (codes.has(query) && query.length === 2) return { state: codes.get(query), rest: "" };
  const number = "(?:(\\d{1,2})(?:st|nd|rd|th)?|(?<![a-z])(?:al|at.?large))";
  const district = new RegExp(`\\b(${[...codes.keys()].join("|")})(?:['’]s)?\\W*(?:district\\W*)?${number}\\b(?: district)?`);
  const found = codes.size ? district.exec(query) : null;
  if (!found) return { rest: query };
  return { state: codes.get(found[1]), number: Number(found[2]) || 1, rest: query.replace(found[0], " ") };
}

// The rating that a query names, as in "Safe R" or "lean Democratic"; and the rest of the query.
function ratingIn(query) {
  const found = RATING.exec(query);
  return found ? { rating: `${found[1]} ${found[2][0]}`, rest: query.replace(found[0], " ") } : { rest: query };
}

// A test of a row. With `loosely`, "Christopher" also finds "Chris", which is tried if nothing else fits.
function matcher(typed, states, loosely = false) {
  const { state, number, rest: unplaced } = placeIn(plain(typed).trim(), states);
  const { rating, rest } = ratingIn(unplaced);
  const wanted = rest.split(/\s+/).map(partsOf).filter((parts) => parts.length);
  const namedState = Object.keys(states).find((code) => plain(states[code]) === rest.trim());
  const shortened = (words, part) => loosely && wanted.length > 1 && words.some((word) => word.length > 2 && part.startsWith(word));
  const fits = (words) =>
    wanted.every((parts, place) => hasWord(words, parts.join("")) || parts.every((part) => hasWord(words, part) || (place === 0 && shortened(words, part))));
  return (row) =>
    (!state || row.state === state) &&
    (!number || row.number === number) &&
    (!rating || row.rating === rating) &&
    // "Virginia" is the state or a person, and not West Virginia.
    (namedState ? row.state === namedState || fits(row.words) : fits([...row.words, ...row.placeWords]));
}
