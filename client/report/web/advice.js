import {html} from './dom.js';
import {counted, deviceName, duration, percent} from './format.js';
import {badge, bullets, card, factList, notice, quiet} from './widgets.js';

/** @param {Advice['findings'][0]} finding */
function findingBox(finding) {
    return html(
        'article',
        {class: 'finding'},
        html(
            'div',
            {class: 'card-head'},
            html(
                'h3',
                {},
                finding.title,
                quiet(
                    ` on ${deviceName(finding.device)}`,
                    finding.other_devices > 0 && ` and ${counted(finding.other_devices, 'other')}`,
                ),
            ),
            badge('info', `${duration(finding.stake_ns)} at stake · ${percent(finding.percent)}`),
        ),
        bullets(finding.evidence),
        html('p', {}, html('b', {}, 'Try: '), finding.try),
    );
}

/** @param {Advice} advice */
export function adviceCard({findings, unchecked}) {
    return card(
        'Advice',
        findings.length > 0 && 'ranked by the time at stake',
        ...findings.map(findingBox),
        !findings.length &&
            notice(
                unchecked.length ? 'info' : 'good',
                'No findings.',
                'None of the rules that could be checked applies.',
            ),
        unchecked.length > 0 &&
            html(
                'details',
                {},
                html('summary', {}, `${counted(unchecked.length, 'rule')} could not be checked`),
                factList(unchecked.map(rule => [rule.title, rule.needs])),
            ),
    );
}
