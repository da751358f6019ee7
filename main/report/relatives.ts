/**
 * The listed model that is most like `model`: the one that shares the most words and adds the fewest, and of those
 * the nearest in version. So `claude-opus-5-6` is like `claude-opus-5-5`, and `gpt-6.3-astra` like `gpt-6-astra`.
 */
export function nearestRelative(model: string, listed: string[]): string | undefined {
  const own = partsOf(model);
  const ranked = listed.map((name) => {
    const { words, version } = partsOf(name);
    const shared = words.filter((word) => own.words.includes(word)).length;
    return { name, shared, added: words.length - shared, distance: Math.abs(version - own.version) };
  });
  // A model of another generation is a poor guide, however plain its name.
  const cost = ({ added, distance }: (typeof ranked)[number]): number => added + distance;
  return ranked.filter(({ shared }) => shared > 0).sort((a, b) => b.shared - a.shared || cost(a) - cost(b))[0]?.name;
}

/** The family and version in a model's name. Both `5-6` and `5.6` are version 5.6, and a date is none. */
function partsOf(name: string): { words: string[]; version: number } {
  const [major = 0, minor = 0] = (name.match(/(?<!\d)\d{1,2}(?!\d)/g) ?? []).map(Number);
  return { words: name.toLowerCase().match(/[a-z]+/g) ?? [], version: major + minor / 10 };
}
