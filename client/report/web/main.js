// Shows the view that the address names, and handles what all views share.
import {addressOf, currentAddress} from './address.js';
import {readBlock} from './blocks.js';
import {byId, fill, html} from './dom.js';
import {partBadges} from './part_notices.js';
import {hideTooltip} from './tooltip.js';
import {partsNoun} from './view_all.js';
import {lacksData, viewsOf} from './views.js';
import {menu, notice, quiet, sheet} from './widgets.js';

/** @type {Contents} */
let contents;
/** @type {Map<string, Promise<HTMLElement>>} A part's views, as the reader left them. */
const visited = new Map();
let visitedPart = -1;

/** @param {HTMLElement} element */
function present(element) {
    hideTooltip();
    fill(byId('view'), [element]);
    byId('view').scrollTop = 0;
    byId('view').setAttribute('aria-busy', 'false');
}

/** @param {unknown} error */
function presentFailure(error) {
    console.error(error);
    present(
        sheet(
            notice(
                'bad',
                'This cannot be shown.',
                error instanceof Error ? error.message : String(error),
            ),
        ),
    );
}

/** @param {number} number */
function choosePart(number) {
    const {view} = currentAddress();
    if (contents.parts[number])
        location.hash = addressOf(view && view !== 'all' ? view : 'overview', number);
}

/**
 * @param {Part} part
 * @param {View[]} views
 * @param {View} shown
 */
function showHeader(part, views, shown) {
    const {parts, root, failures} = contents;
    const whole = shown.id === 'all';
    const title = byId('title');

    document.title = `${whole ? root.split('/').pop() : part.kernel || part.name} · msprof`;
    if (parts.length === 1)
        fill(title, [part.kernel && `${part.kernel} `, part.kernel ? quiet(part.name) : part.name]);
    else if (!title.firstChild)
        title.append(
            menu(
                'Capture or kernel',
                [
                    `All ${parts.length} ${partsNoun(parts)}`,
                    ...parts.map(({name}) => name),
                ],
                index => (index ? choosePart(index - 1) : location.assign('#all')),
            ),
        );
    if (title.firstChild instanceof HTMLSelectElement)
        title.firstChild.selectedIndex = whole ? 0 : part.number + 1;
    fill(
        byId('badges'),
        partBadges(
            whole
                ? {
                      simulated: parts.some(entry => entry.simulated),
                      incomplete: parts.some(entry => entry.incomplete) || failures.length > 0,
                      summary: part.summary,
                  }
                : part,
        ),
    );
    fill(
        byId('tabs'),
        views.map(view => {
            const tab = html('a', {href: addressOf(view.id, part.number)}, view.title);
            tab.classList.toggle('absent', lacksData(view, part));
            if (view === shown) tab.setAttribute('aria-current', 'page');
            return tab;
        }),
    );
}

/**
 * @param {View} view
 * @param {Part} part
 * @param {URLSearchParams} wish
 */
function renderView(view, part, wish) {
    if (part.number !== visitedPart) visited.clear();
    if ([...wish.keys()].some(key => key !== 'part')) visited.delete(view.id);

    const element = visited.get(view.id) || view.render(part, wish);
    visitedPart = part.number;
    visited.set(view.id, element);
    return element;
}

async function showAddress() {
    const address = location.hash;
    const {view: id, part: asked, wish} = currentAddress();
    const number = contents.parts[asked] ? asked : 0;
    const tabFocused = byId('tabs').contains(document.activeElement);

    byId('view').setAttribute('aria-busy', 'true');
    const part = {...contents.parts[number], number, summary: await readBlock(`${number}-summary`)};
    const views = viewsOf(part, contents);
    const view = views.find(one => one.id === id) || views[id && views[0].id === 'all' ? 1 : 0];
    const element = await renderView(view, part, wish);

    if (address !== location.hash) return;
    showHeader(part, views, view);
    present(element);
    if (tabFocused)
        /** @type {HTMLElement} */ (byId('tabs').children[views.indexOf(view)]).focus();
}

/**
 * @param {string} type
 * @param {unknown} [detail]
 */
function tellView(type, detail) {
    const view = byId('view').firstElementChild;
    if (view) view.dispatchEvent(new CustomEvent(type, {detail}));
}

/** @param {boolean} dark */
function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    byId('theme').textContent = dark ? 'Light' : 'Dark';
    tellView('themechange');
}

function toggleTheme() {
    setTheme(document.documentElement.dataset.theme !== 'dark');
}

function showHelp() {
    /** @type {HTMLDialogElement} */ (byId('help')).showModal();
}

/** @type {Record<string, () => void>} */
const PAGE_KEYS = {
    t: toggleTheme,
    '?': showHelp,
    '[': () => choosePart(visitedPart - 1),
    ']': () => choosePart(visitedPart + 1),
    '/': () =>
        document
            .querySelectorAll('input')
            .forEach(input => input.type === 'search' && input.focus()),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
    const {target, key} = event;
    const typing =
        target instanceof HTMLSelectElement ||
        (target instanceof HTMLInputElement && target.type === 'search');
    const tab = byId('tabs').children[Number(key) - 1];

    if (typing && key === 'Escape') {
        // The text stays, which the browser would clear.
        event.preventDefault();
        target.blur();
    }
    if (
        typing ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        byId('help').hasAttribute('open')
    )
        return;
    if (tab instanceof HTMLElement) {
        tab.click();
    } else if (PAGE_KEYS[key.toLowerCase()]) {
        event.preventDefault();
        PAGE_KEYS[key.toLowerCase()]();
    } else {
        tellView('viewkey', event);
    }
}

/** @param {PartEntry[]} parts */
function dropCommonDirectories(parts) {
    for (;;) {
        const first = `${parts[0].name.split('/')[0]}/`;
        if (parts.length < 2 || !parts.every(part => part.name.startsWith(first))) return;
        parts.forEach(part => (part.name = part.name.slice(first.length)));
    }
}

async function start() {
    const dark = matchMedia('(prefers-color-scheme: dark)');

    setTheme(dark.matches);
    dark.onchange = () => setTheme(dark.matches);
    byId('theme').onclick = toggleTheme;
    byId('help-button').onclick = showHelp;
    contents = await readBlock('contents');
    dropCommonDirectories(contents.parts);
    byId('version').textContent = `Made by msprof ${contents.version}`;
    addEventListener('keydown', pressKey);
    addEventListener('hashchange', () => showAddress().catch(presentFailure));
    await showAddress();
}

start().catch(presentFailure);
