// Seeded numbers from 0 to 1, by Park and Miller's generator.
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  next.pick = (items) => items[Math.floor(next() * items.length)];
  next.text = (parts, most) =>
    Array.from({ length: 1 + Math.floor(next() * most) }, () => next.pick(parts)).join("");
  return next;
}
