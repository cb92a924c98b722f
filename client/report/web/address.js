// What is shown is in the address, as #view?part=1&more=2, so links and the back button work.

/**
 * @param {string} view
 * @param {number} part
 * @param {Record<string, string>} wish
 */
export function addressOf(view, part, wish = {}) {
    const query = new URLSearchParams(part ? {part: String(part), ...wish} : wish).toString();
    return `#${view}${query && '?'}${query}`;
}

export function currentAddress() {
    const [view, query] = location.hash.slice(1).split('?');
    const wish = new URLSearchParams(query);
    return {view, part: Number(wish.get('part')), wish};
}
