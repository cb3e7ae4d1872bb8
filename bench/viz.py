"""Draws whatever results exist, as PDF and SVG."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure

from .results import BASELINE, COMPILERS, ENGINES, REFERENCE, Results
from .results import BLAS, DEFAULT, LINGODB_MODES, RELAXED, STOCK_TOOLS
from .results import ALL_THREADS, FASTEST_BLAS, MODEL_FIGURES, MODEL_MODES, RUNTIME, against_plain
from .results import VECTOR_OURS, vector_columns

COLOURS = dict(zip(COMPILERS, ("#56b4e9", "#0072b2", "#003049", "#009e73", "#e69f00", "#d55e00")))
STYLE = {
    "svg.hashsalt": "mlir-tjit",
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def new_figure(width: float, height: float) -> Any:
    return Figure(figsize=(width, height), layout="constrained")


def use_ratio_scale(axis: Any, steps: tuple[int, ...] = (1, 2, 5)) -> None:
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:g}×"))
    axis.set_minor_formatter(ticker.NullFormatter())


def run_label(results: Results) -> str:
    return f"{'emulated ' if results.run_times_are_emulated else ''}run time against {REFERENCE}"


def compile_against_run(suites: list[Results]) -> Any:
    columns = min(len(suites), 3)
    rows = -(-len(suites) // columns)
    figure = new_figure(3.6 * columns, 3.3 * rows)
    for number, results in enumerate(suites, 1):
        axes = figure.add_subplot(rows, columns, number, title=f"{results.suite}, {results.target}")
        for name in COMPILERS:
            compiles = results.ratios("compile_us", name, BASELINE)
            runs = results.ratios("run_us", name, REFERENCE)
            points = [(compiles[each], runs[each]) for each in compiles if each in runs]
            if points:
                mean = tuple(map(geometric_mean, zip(*points)))
                axes.scatter(*zip(*points), s=10, color=COLOURS[name], alpha=0.35, linewidths=0)
                axes.scatter(*mean, s=60, color=COLOURS[name], edgecolors="white", zorder=3)
                offset = (0, -13 if name in ("TPDE", "tjit -O2") else 7)
                axes.annotate(name, mean, xytext=offset, textcoords="offset points", ha="center")
        use_ratio_scale(axes.xaxis, (1,))
        use_ratio_scale(axes.yaxis)
        axes.margins(0.15)
        axes.set(xlabel=f"compile time against {BASELINE}'s back end", ylabel=run_label(results))
    return figure


def bars(results: Results) -> Any:
    names = list(results.samples)
    figure = new_figure(max(6, 0.4 * len(names) + 2), 6)
    top, bottom = figure.subplots(2, sharex=True)
    for axes, measure, peer in (top, "compile_us", BASELINE), (bottom, "run_us", REFERENCE):
        shown = [name for name in COMPILERS if name != peer and results.best(name, measure)]
        for place, name in enumerate(shown):
            ratios = results.ratios(measure, name, peer)
            at = [names.index(each) - 0.4 + 0.8 * (place + 0.5) / len(shown) for each in ratios]
            heights = [ratio - 1 for ratio in ratios.values()]
            axes.bar(at, heights, 0.8 / len(shown), bottom=1, color=COLOURS[name], label=name)
        axes.axhline(1, color="black", linewidth=0.6)
        use_ratio_scale(axes.yaxis, (1,) if axes is top else (1, 2, 5))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    top.set(title=f"{results.suite}, {results.target}", ylabel=f"compile time against {BASELINE}")
    bottom.set_ylabel(run_label(results))
    bottom.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
    return figure


def ablation(results: Results) -> Any:
    losses = {name: ratios for name, ratios in results.ablation().items() if ratios}
    figure = new_figure(7, 0.3 * len(losses) + 1.2)
    axes = figure.add_subplot(title=f"{results.suite}, {results.target}: what each part is worth")
    for name, ratios in losses.items():
        colour = COLOURS[name.partition(" without ")[0]]
        axes.barh(name, geometric_mean(ratios.values()) - 1, left=1, color=colour)
        axes.scatter(list(ratios.values()), [name] * len(ratios), s=8, color="black", zorder=3)
    axes.axvline(1, color="black", linewidth=0.6)
    axes.invert_yaxis()
    axes.set_xlabel("run time against that with it on: geometric mean, and each benchmark")
    return figure


def scaling(results: Results) -> Any:
    figure = new_figure(8, 5.5)
    measures = ("total_us", "µs per op, text to code"), ("memory_bytes", "peak bytes per op")
    for row, (measure, label) in zip(figure.subplots(2, 2, sharex=True, sharey="row"), measures):
        for axes, name in zip(row, COMPILERS):
            for shape, points in results.per_op(name, measure).items():
                axes.plot(list(points), list(points.values()), marker="o", label=shape)
            axes.set(title=f"{name}, {results.target}", xscale="log", xlabel="ops", ylabel=label)
        row[0].set_ylim(bottom=0)
    figure.axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def postgres(results: Results) -> Any:
    interpreter, *providers = ENGINES
    names = list(results.samples)
    figure = new_figure(11, 6)
    top, bottom = figure.subplots(2, sharex=True)
    for place, (name, colour) in enumerate(zip(providers, ("#e69f00", "#d55e00", "#0072b2"))):
        at = {each: number + 0.27 * (place - 1) for number, each in enumerate(names)}
        for each, time in results.best(name, "compile_us").items():
            top.bar(at[each], time / 1000, 0.27, color=colour)
        ratios = results.ratios("total_us", name, interpreter)
        heights = [ratio - 1 for ratio in ratios.values()]
        bottom.bar([at[each] for each in ratios], heights, 0.27, bottom=1, color=colour, label=name)
    title = f"PostgreSQL at scale {results.machine['scale']}, {results.target}"
    top.set(title=title, yscale="log", ylabel="compile time, ms")
    bottom.axhline(1, color="black", linewidth=0.6)
    use_ratio_scale(bottom.yaxis, (1, 2, 5, 7))
    bottom.set_ylabel("query time against the interpreter")
    bottom.set_xticks(range(len(names)), names)
    bottom.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def kernels(results: Results) -> Any:
    names = list(results.best(REFERENCE, "run_us"))
    figure = new_figure(11, 6.5)
    top, bottom = figure.subplots(2, height_ratios=(4, 1))
    for place, (name, colour) in enumerate(
        ((DEFAULT, COLOURS[DEFAULT]), (RELAXED, "#56b4e9"), (BLAS, "#009e73"))
    ):
        ratios = results.ratios("run_us", REFERENCE, name)
        at = [names.index(each) + 0.27 * (place - 1) for each in ratios]
        top.bar(at, [x - 1 for x in ratios.values()], 0.27, bottom=1, color=colour, label=name)
    top.axhline(1, color="black", linewidth=0.6)
    use_ratio_scale(top.yaxis)
    top.set(title=f"kernels, {results.target}", ylabel=f"faster than MLIR's loops at {REFERENCE}")
    top.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    top.legend(loc="upper right")
    for name in DEFAULT, *STOCK_TOOLS:
        for time in results.best(name, "answer_us").values():
            colour = COLOURS[REFERENCE if name in STOCK_TOOLS else DEFAULT]
            bottom.bar_label(bottom.barh(name, time / 1e3, color=colour), fmt=" %.1f")
    bottom.set_xlabel("the network, from start to answer, ms")
    return figure


def ratio_bars(axes: Any, label: str, series: dict[str, dict[str, float]]) -> None:
    series = {compiler: ratios for compiler, ratios in series.items() if ratios}
    names = list(dict.fromkeys(name for ratios in series.values() for name in ratios))
    width, colours = 0.8 / len(series), ("#003049", "#0072b2", "#009e73", "#8fd3bf")
    for place, (compiler, ratios) in enumerate(series.items()):
        at = [names.index(each) - 0.4 + width * (place + 0.5) for each in ratios]
        heights = [ratio - 1 for ratio in ratios.values()]
        axes.bar(at, heights, width, bottom=1, color=colours[place], label=compiler)
    axes.axhline(1, color="black", linewidth=0.6)
    use_ratio_scale(axes.yaxis, (1, 2, 3, 5, 7))
    axes.set_ylabel(label)
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right", rotation_mode="anchor")


def models(results: Results) -> Any:
    peers = {mode + end: RUNTIME + end for end in ("", ALL_THREADS) for mode in MODEL_MODES}
    panels = {
        f"{label.partition(',')[0]} against {RUNTIME}": {
            name: results.ratios(measure, name, peer) for name, peer in peers.items()
        }
        for measure, label in MODEL_FIGURES.items()
    }
    panels["time against the fastest BLAS"] = {
        mode: results.ratios("run_us", mode, FASTEST_BLAS) for mode in MODEL_MODES
    }
    panels["time against f32's, or one addition's"] = {
        mode: against_plain(results, mode) for mode in MODEL_MODES
    }
    figure = new_figure(12, 8)
    for number, (label, series) in enumerate(panels.items(), 1):
        if any(series.values()):
            ratio_bars(figure.add_subplot(2, 3, number), label, series)
    if figure.axes:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="lower right")
    figure.suptitle(f"models, {results.target}: lower is better")
    return figure


def vector(results: Results) -> Any:
    names = list(results.samples)
    figure = new_figure(max(6, 0.3 * len(names) + 2), 6.5)
    top, bottom = figure.subplots(2, sharex=True)
    for axes, (label, ratios) in zip((top, bottom), vector_columns(results).items()):
        at, heights = [names.index(each) for each in ratios], [x - 1 for x in ratios.values()]
        axes.bar(at, heights, bottom=1, color=COLOURS[VECTOR_OURS])
        axes.axhline(1, color="black", linewidth=0.6)
        use_ratio_scale(axes.yaxis)
        axes.set_ylabel(label)
    top.set_title(f"vector, {results.target}: {VECTOR_OURS} for {results.machine['cpu']}")
    bottom.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
    return figure


def lingodb(results: Results) -> Any:
    names = list(results.samples)
    figure = new_figure(11, 6)
    top, bottom = figure.subplots(2, sharex=True)
    colours = "#e69f00", "#d55e00", "#009e73", "#0072b2"
    for axes, measure, label in (top, "compile_us", "compile"), (bottom, "run_us", "run"):
        for place, (mode, colour) in enumerate(zip(LINGODB_MODES, colours)):
            if times := results.best(mode, measure):
                at = [names.index(each) + 0.2 * (place - 1.5) for each in times]
                axes.bar(at, [us / 1000 for us in times.values()], 0.2, color=colour, label=mode)
        axes.set(yscale="log", ylabel=f"{label} time, ms")
    top.set_title(f"LingoDB, TPC-H at scale {results.machine['scale']}, {results.target}")
    top.legend(loc="upper left", bbox_to_anchor=(1, 1))
    bottom.set_xticks(range(len(names)), names)
    return figure


def figures(everything: list[Results]) -> dict[str, Any]:
    drawn = {}
    own_plots = {"scaling": scaling, "postgres": postgres, "kernels": kernels, "models": models}
    own_plots |= {each.suite: lingodb for each in everything if each.suite.startswith("lingodb-")}
    own_plots |= {each.suite: vector for each in everything if each.is_vector}
    for target in dict.fromkeys(results.target for results in everything):
        measured = [each for each in everything if each.target == target and each.samples]
        # Their tables say it all.
        measured = [each for each in measured if each.suite not in ("startup", "python")]
        if suites := [each for each in measured if each.suite not in own_plots]:
            drawn[f"{target}-compile-against-run"] = compile_against_run(suites)
        for results in measured:
            plot = own_plots.get(results.suite, bars)
            drawn[f"{target}-{results.suite}"] = plot(results)
            if results.ablation():
                drawn[f"{target}-{results.suite}-ablation"] = ablation(results)
    return drawn


def draw(everything: list[Results], folder: Path) -> None:
    with matplotlib.rc_context(STYLE):
        for name, figure in figures(everything).items():
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            print(f"drew {folder / name}.svg and .pdf")
