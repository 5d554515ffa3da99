"""The tables and the plot of docs/accuracy.md."""

import math
import statistics

from fit_runs import Case


def misses_of(ratios: list[float], factor: float = 1) -> list[float]:
    """A miss is by how much the larger of two figures exceeds the smaller. The least comes first."""
    return sorted(max(ratio / factor, factor / ratio) - 1 for ratio in ratios)


def ratios_of(cases: list[Case]) -> list[float]:
    return [case.predicted / case.seconds for case in cases]


def table_of_clusters(published: list[Case]) -> str:
    def row(name: str, cases: list[Case]) -> str:
        ratios = ratios_of(cases)
        plain, after = misses_of(ratios), misses_of(ratios, statistics.median(ratios))
        total = sum(case.predicted for case in cases) / sum(case.seconds for case in cases)
        hosts = cases[0].scenario["cluster"].get("instance", "not named")
        figures = (statistics.median(plain), plain[-1 - len(plain) // 10], statistics.median(after))
        return f"| {name} | {hosts} | {len(cases)} | {total:.2f} | " + " | ".join(f"{figure:.0%}" for figure in figures) + " |"

    header = ["| Cluster left out | Hosts | Queries | Total ÷ Spark's | Median miss | Nine in ten within | Median, after one factor |", "|---|---|--:|--:|--:|--:|--:|"]
    names = dict.fromkeys(case.study for case in published)
    return "\n".join([*header, *(row(name, [case for case in published if case.study == name]) for name in names)])


def table_of_misses(local: list[Case], benchmark: list[Case]) -> str:
    def row(name: str, ratios: list[float], factor: float) -> str:
        misses = misses_of(ratios, factor)
        return f"| {name} | {len(ratios)} | {factor:.2f} | {statistics.median(misses):.0%} | {misses[-1 - len(misses) // 10]:.0%} |"

    def seconds(name: str, cases: list[Case]) -> str:
        ratios = ratios_of(cases)
        return row(name, ratios, statistics.median(ratios))

    shuffled = [(case.answer["shuffle_bytes"] + 1) / case.shuffle_bytes for case in benchmark if case.shuffle_bytes >= 2**20]
    header = ["| Figure | Cases | Divided by | Median miss | Nine in ten within |", "|---|--:|--:|--:|--:|"]
    return "\n".join([*header, seconds("local set, seconds", local), seconds("TPC, seconds", benchmark), row("TPC, shuffle bytes", shuffled, 1)])


def table(cases: list[Case]) -> str:
    def row(name: str, group: list[Case]) -> str:
        errors = [case.error for case in group]
        inside = sum(min(case.runs) <= case.predicted <= max(case.runs) for case in group)
        return f"| {name} | {len(group)} | {statistics.fmean(errors):.1%} | {max(errors):.0%} | {inside} |"

    studies = sorted({case.study for case in cases})
    rows = [row(study.removeprefix("a-"), [case for case in cases if case.study == study]) for study in studies]
    header = ["| Study left out | Cases | Mean error | Worst | Within Spark's own runs |", "|---|---|---|---|---|"]
    return "\n".join([*header, *rows, row("**all**", cases)])


def plot(cluster: list[Case], others: list[Case]) -> str:
    low, high, margin, side = 0.2, 80.0, 60, 400
    factors = {machine: statistics.median(case.predicted / case.seconds for case in others if case.machine == machine) for machine in ("local", "benchmark")}

    def x(seconds: float) -> str:
        return f"{margin + side * math.log(seconds / low) / math.log(high / low):.1f}"

    def y(seconds: float) -> str:
        return f"{2 * margin + side - float(x(seconds)) - 40:.1f}"

    parts = ['<rect width="480" height="470" fill="white"/>']
    for tick in (0.5, 1, 2, 5, 10, 20, 50):
        parts.append(f'<path d="M{x(tick)} {y(low)}V{y(high)}M{x(low)} {y(tick)}H{x(high)}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{x(tick)}" y="438" text-anchor="middle">{tick:g} s</text>')
        parts.append(f'<text x="54" y="{y(tick)}" dy="4" text-anchor="end">{tick:g} s</text>')
    parts.append(f'<path d="M{x(low)} {y(low)}L{x(high)} {y(high)}" stroke="#666"/>')
    for index, (cases, label, fill) in enumerate(((cluster, "two-worker cluster", "#1f5fa8"), (others, "other machines, after one factor each", "white"))):
        for case in cases:
            height, runs = y(case.predicted / factors.get(case.machine, 1)), case.runs or [case.seconds]
            parts.append(f'<path d="M{x(min(runs))} {height}H{x(max(runs))}" stroke="#1f5fa8"/>')
            parts.append(f'<circle cx="{x(case.seconds)}" cy="{height}" r="3" fill="{fill}" stroke="#1f5fa8"/>')
        parts.append(f'<circle cx="80" cy="{40 + 18 * index}" r="3" fill="{fill}" stroke="#1f5fa8"/>')
        parts.append(f'<text x="90" y="{44 + 18 * index}">{label}</text>')
    parts.append('<text x="260" y="460" text-anchor="middle">Measured: the median, and the range of runs</text>')
    parts.append('<text transform="translate(16 220) rotate(-90)" text-anchor="middle">Predicted</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="480" height="470" font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>\n"])
