// Elements from text and other elements. Nothing in the viewer parses markup.

/**
 * @param {Element} node
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} children
 */
function furnish(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
    fill(node, children);
}

/**
 * Replaces an element's children, leaving out what is false or empty.
 * @param {Element} node
 * @param {Content[]} children
 */
export function fill(node, children) {
    node.replaceChildren();
    for (const child of children) {
        if (child) node.append(child);
    }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Content} children
 */
export function html(tag, attributes, ...children) {
    const node = document.createElement(tag);
    furnish(node, attributes, children);
    return node;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Content} children
 */
export function svg(tag, attributes, ...children) {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    furnish(node, attributes, children);
    return node;
}

/**
 * The page's policy refuses style attributes, but not this.
 * @template {ElementCSSInlineStyle} T
 * @param {T} node
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(node, style) {
    Object.assign(node.style, style);
    return node;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name A custom property of theme.css, without its dashes. */
export function themeValue(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
