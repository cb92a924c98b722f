// The small pieces that views are made of.
import {fill, html, styled} from './dom.js';
import {clamp} from './numbers.js';

/** @typedef {'info' | 'good' | 'warning' | 'bad'} Tone */

/** @param {...Content} children */
export function sheet(...children) {
    return html('div', {class: 'sheet'}, ...children);
}

/** @param {...Content} children */
export function toolbar(...children) {
    return html('div', {class: 'toolbar'}, ...children);
}

/** @param {...Content} children */
export function quiet(...children) {
    return html('span', {class: 'quiet'}, ...children);
}

/** @param {...Content} children */
export function emptyNote(...children) {
    return html('p', {class: 'empty'}, ...children);
}

/** @param {string} text */
export function code(text) {
    return html('code', {}, text);
}

/**
 * @param {string} title
 * @param {Content} remark
 * @param {...Content} children
 */
export function card(title, remark, ...children) {
    const head = html('div', {class: 'card-head'}, html('h2', {}, title), quiet(remark));
    return html('section', {class: 'card'}, head, ...children);
}

/** @param {[string, string, string][]} figures Each a label, a value and a remark. */
export function tiles(figures) {
    return html(
        'div',
        {class: 'tiles'},
        ...figures.map(([label, value, remark]) =>
            html('div', {class: 'card tile'}, quiet(label), html('b', {}, value), quiet(remark)),
        ),
    );
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text) {
    return html('span', {class: `badge ${tone}`}, text);
}

/**
 * @param {Tone} tone
 * @param {string} lead
 * @param {...Content} children
 */
export function notice(tone, lead, ...children) {
    return html('div', {class: `notice ${tone}`}, html('b', {}, lead), ' ', ...children);
}

/** @param {string[]} texts */
export function bullets(texts) {
    return texts.length > 0 && html('ul', {}, ...texts.map(text => html('li', {}, text)));
}

/** @param {[string, Content][]} pairs */
export function factList(pairs) {
    return html(
        'dl',
        {class: 'facts'},
        ...pairs.flatMap(([label, value]) => [html('dt', {}, label), html('dd', {}, value)]),
    );
}

/** @param {string} colour A name in theme.css, as everywhere here. */
export function swatch(colour) {
    return styled(html('span', {class: 'swatch'}), {background: `var(--${colour})`});
}

/** @param {[string, string][]} entries Each a colour and its meaning. */
export function legend(entries) {
    return html(
        'div',
        {class: 'legend'},
        ...entries.map(([colour, text]) => html('span', {}, swatch(colour), text)),
    );
}

/**
 * A figure beside a bar.
 * @param {string} text
 * @param {number} share From 0 to 1.
 */
export function meter(text, share, wide = false) {
    const bar = styled(html('span', {}), {width: `${100 * clamp(share || 0, 0, 1)}%`});
    return html(
        'span',
        {class: wide ? 'meter wide' : 'meter'},
        html('span', {}, text),
        html('span', {class: 'gauge'}, bar),
    );
}

/**
 * @param {string} text
 * @param {() => void} act
 * @param {Record<string, string>} attributes
 */
export function button(text, act, attributes = {}) {
    const node = html('button', {type: 'button', ...attributes}, text);
    node.onclick = act;
    return node;
}

/**
 * @param {string} text
 * @param {string} address
 */
export function link(text, address) {
    return html('a', {href: address, class: 'link'}, text);
}

/**
 * An element that is drawn from `state`, and again whenever a control changes that.
 * @template {object} State
 * @param {string} style
 * @param {State} state
 * @param {(state: State) => Content[]} draw
 */
export function panel(style, state, draw) {
    const body = html('div', {class: style});
    /** @param {Partial<State>} change */
    const update = change => fill(body, draw(Object.assign(state, change)));

    update({});
    return {body, update};
}

/**
 * A row of buttons of which one is down.
 * @param {string} label
 * @param {string[]} titles
 * @param {(index: number) => void} choose
 */
export function choices(label, titles, choose, chosen = 0) {
    const buttons = titles.map((title, index) =>
        button(
            title,
            () => {
                buttons.forEach((other, at) =>
                    other.setAttribute('aria-pressed', String(at === index)),
                );
                choose(index);
            },
            {'aria-pressed': String(index === chosen)},
        ),
    );
    return html('div', {class: 'choices', role: 'group', 'aria-label': label}, ...buttons);
}

/**
 * @param {string} label
 * @param {string[]} titles
 * @param {(index: number) => void} choose
 */
export function menu(label, titles, choose) {
    const node = html('select', {'aria-label': label});
    for (const title of titles) node.append(html('option', {}, title));
    node.onchange = () => choose(node.selectedIndex);
    return node;
}

/**
 * @param {string} label
 * @param {(text: string) => void} search Gets lower case.
 */
export function searchBox(label, search) {
    const node = html('input', {
        type: 'search',
        placeholder: `${label}  ( / )`,
        'aria-label': label,
    });
    node.oninput = () => search(node.value.trim().toLowerCase());
    return node;
}

/**
 * A figure on a bar, for where there is no room beside it.
 * @param {string} text
 * @param {number} share From 0 to 1.
 * @param {string} colour
 */
export function shade(text, share, colour) {
    const end = `${100 * clamp(share, 0, 1)}%`;
    const wash = `color-mix(in srgb, var(--${colour}) 42%, transparent)`;
    return styled(html('span', {class: 'shade'}, text), {
        backgroundImage: `linear-gradient(to right, ${wash} ${end}, transparent ${end})`,
    });
}
