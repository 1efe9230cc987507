#pragma once

#include <string_view>

namespace cogd {

inline constexpr std::string_view kReportStyle = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 62rem;
       margin: 0 auto; padding: 1rem 1.25rem 3rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; margin: .6rem 0 0 }
h2 { font-size: 1.15rem; margin: 1.8rem 0 0 }
p { color: #55616e; margin: .2rem 0 .6rem }
h1, bdi { white-space: pre-wrap }
.scroll { overflow: auto; max-height: 44rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #e6eaee }
td { white-space: nowrap }
th:first-child { text-align: left; min-width: 9rem; max-width: 24rem }
tbody th { font-weight: normal }
thead th { position: sticky; top: 0; z-index: 1; background: #fff; color: #55616e;
           font-size: .85rem; overflow-wrap: normal; vertical-align: bottom }
.chapter, .chapter th { font-weight: 600; background: #f4f6f8 }
.scale { position: relative; height: 10px; min-width: 14rem; background: #e6eaee; border-radius: 5px }
.scale i { position: absolute; height: 100%; background: #9cc3e6; border-radius: 5px }
.scale b { position: absolute; top: -2px; width: 4px; height: 14px; margin-left: -2px; background: #14508c }
.heat th:first-child { width: 11rem }
.heat td { text-align: center; font-size: .75rem; padding: .2rem .1rem; border: 1px solid #fff }
.heat thead th + th { text-align: center; padding: .2rem 0; font-weight: normal }
.heat thead bdi { writing-mode: vertical-rl; rotate: 180deg; max-height: 9rem; white-space: pre;
                  overflow: hidden; text-overflow: ellipsis }
.words, .heat { max-height: none }
.words tr > :last-child { text-align: left; white-space: normal; min-width: 11rem }
.words tbody :is(th, td) { vertical-align: top }
.words .scale { min-width: 9rem; margin-top: .4rem }
ol { margin: 0; padding-left: 1.4rem }
.rise { color: #14508c; font-weight: 600 }
.warning { color: #a8320a; font-weight: 600 }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(17rem, 1fr)); gap: 0 2rem }
svg text { font-size: 11px; fill: #55616e; text-anchor: middle }
svg circle { fill: #14508c }
svg polyline { fill: none; stroke: #14508c; stroke-width: 2 }
svg polygon { fill: #9cc3e6; fill-opacity: .55; stroke: #9cc3e6 }
figure { margin: .4rem 0; max-width: 30rem }
figcaption { font-weight: 600 }
.grid { stroke: #e6eaee }
.ideal { stroke: #8894a0; stroke-dasharray: 4 }
@media print { .scroll { max-height: none } * { print-color-adjust: exact } }
)css";

}  // namespace cogd
