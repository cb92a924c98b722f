import {byId, fill, html} from './dom.js';

const TOOLTIP_GAP = 14;
const TOOLTIP_LINE_LIMIT = 400;

export function hideTooltip() {
    byId('tooltip').hidden = true;
}

/**
 * @param {{clientX: number, clientY: number}} place
 * @param {string[]} lines The first is the title.
 */
export function showTooltip({clientX, clientY}, lines) {
    const tooltip = byId('tooltip');
    fill(
        tooltip,
        lines.map(line => line && html('div', {}, line.slice(0, TOOLTIP_LINE_LIMIT))),
    );
    tooltip.hidden = false;
    tooltip.style.left = '0';

    const {width, height} = tooltip.getBoundingClientRect();
    const below = clientY + TOOLTIP_GAP + height < innerHeight;
    tooltip.style.left = `${Math.min(clientX + TOOLTIP_GAP, innerWidth - width - 4)}px`;
    tooltip.style.top = `${below ? clientY + TOOLTIP_GAP : clientY - TOOLTIP_GAP - height}px`;
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} node
 * @param {string[]} lines
 */
export function withTooltip(node, lines) {
    node.onpointermove = event => showTooltip(event, lines);
    node.onpointerleave = hideTooltip;
    node.onblur = hideTooltip;
    node.onfocus = () => {
        const {right, bottom} = node.getBoundingClientRect();
        showTooltip({clientX: right, clientY: bottom}, lines);
    };
    node.setAttribute('aria-label', lines.join('. '));
    return node;
}
