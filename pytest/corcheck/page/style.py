"""The run page's CSS, on top of that of all our pages."""

STYLE = """
:root { --good: #146c2e; --bad: #b3261e; --wary: #805500; --link: #0b57d0; --well: #f4f5f7;
  --bad-well: #fdeceb }
@media (prefers-color-scheme: dark) {
  :root { --good: #6dd58c; --bad: #ff9d94; --wary: #f0c05a; --link: #9ec2ff; --well: #20232a;
    --bad-well: #3a1f1e }
}
body { margin-top: 1em }
a { color: var(--link) }
:focus-visible, article:target { outline: 2px solid var(--link); outline-offset: 2px }
h2 { margin-top: 1.8em; padding-bottom: .25em; border-bottom: 2px solid var(--rule) }
h3, h4 { font-size: 1em; line-height: 1.4 }
code, pre { font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; unicode-bidi: isolate;
  white-space: pre-wrap }
pre { margin: 0; padding: .5em .7em; background: var(--well); border-radius: 4px }
pre.listing { white-space: pre }
pre.command { user-select: all }
mark { color: inherit; background: var(--bad-well); font-weight: bold }
.passed { --tone: var(--good) }
.failed, .error { --tone: var(--bad) }
.warning, .not-exercised, .untested { --tone: var(--wary) }
.skipped, .accepted { --tone: var(--faint) }
.badge { color: var(--tone); white-space: nowrap }
.badge.failed, .badge.error { font-weight: bold }
.sign { display: inline-block; min-width: 1em; margin-right: .25em; text-align: center }

header { padding: 1em 1.2em; background: var(--well); border-left: 8px solid var(--tone);
  border-radius: 4px }
h1 { margin: 0; color: var(--tone) }
header > p { margin: .4em 0 }
.ground { font-size: 1.2em }
header ul { margin: .6em 0; padding: 0; list-style: none }
header dl { margin-top: .8em; padding-top: .8em; border-top: 1px solid var(--rule) }
nav { display: flex; flex-wrap: wrap; gap: 0 1.3em; margin-top: .8em }
nav a { padding: .35em 0 }

dl { display: grid; grid-template-columns: 7em minmax(0, 1fr); gap: .35em 1em; margin: 0 }
dt { color: var(--faint) }
dd { margin: 0 }
article { margin: 1em 0; padding: .8em 1em; border: 1px solid var(--rule);
  border-left: 4px solid var(--tone); border-radius: 4px }
article > h3, article > h4 { margin: 0 }
h3 > .faint { font-weight: normal; white-space: nowrap }
article > p { margin: .3em 0 .7em; max-width: none; white-space: pre-wrap }
article > dl { margin-top: .6em }
.listings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22em, 100%), 1fr));
  gap: .6em }
figure { margin: 0; min-width: 0 }
figcaption { font-weight: bold }
summary { padding: .35em 0; cursor: pointer }
.counts .badge { margin-right: .8em }
dd summary { padding: 0 }
.area { border-bottom: 1px solid var(--rule) }
.area > summary > b { display: inline-block; min-width: 8em }

.scroll { position: relative; overflow-x: auto; margin: .6em 0 }
.scroll table { margin: 0 }
.scroll td, .scroll tbody th { vertical-align: top; overflow-wrap: break-word }
.scroll code { overflow-wrap: anywhere }
tbody th { font-weight: normal; min-width: 9em }
.grid thead th { vertical-align: top }
.grid thead th:first-child { width: 26em }
.grid tr > :first-child { position: sticky; left: 0; z-index: 1; background: var(--paper);
  overflow-wrap: anywhere }
.grid thead th + th { width: 7.5em; white-space: nowrap }
.grid td { white-space: nowrap }
.grid td.attention { background: var(--bad-well) }
.grid td a { color: var(--bad) }
.grid small, .grid thead span { display: block }
.grid small a { margin-right: .7em; display: inline-block }
.key { display: none }
.key .badge { margin-right: 1em; display: inline-block }
.bar { display: block; height: 3px; background: var(--link) }
.cause > div { margin: 0 0 .5em 1.1em }

@media (max-width: 640px) {
  body { padding: 0 .6em }
  header, article { padding: .7em }
  dl { display: block }
  dt { margin-top: .5em }
  th, td { padding: .3em .4em }
  .key { display: block }
  table, table code { font-size: 12px }
  tbody th { min-width: 7em }
  .grid thead th { vertical-align: bottom }
  .grid thead th + th { width: auto; padding: .4em .1em; line-height: 1.15;
    writing-mode: vertical-rl }
  .grid thead span { display: inline }
  summary .counts { display: block; margin-left: 1.1em }
  .grid td { padding: .3em 0; text-align: center }
  .grid .sign { margin: 0; min-width: 28px; font-size: 16px }
  /* Out of sight, but a screen reader still says it. */
  .grid .word { position: absolute; width: 1px; height: 1px; overflow: hidden;
    clip-path: inset(50%) }
}
"""
