"""Runs the benchmarks. Every ratio is a peer's time over ours, so above 1 we are faster."""

import argparse
from pathlib import Path

import cases
import operations

SECTIONS = ["operations", "jobs", "growth"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=SECTIONS, help="default: all")
    parser.add_argument(
        "--operation", action="append", choices=list(operations.COMPARISONS), help="default: all"
    )
    parser.add_argument("--case", action="append", help="a part of a case's name")
    parser.add_argument(
        "--data", type=Path, help="a folder of real files, used in place of made ones"
    )
    parser.add_argument(
        "--tensorflow", metavar="PYTHON", help="an interpreter with tensorflow, xprof and attrwire"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the README's chart")
    args = parser.parse_args()
    sections = args.section or (["operations"] if args.operation else SECTIONS)
    if "operations" in sections:
        found = cases.real_cases(args.data) if args.data else cases.made_cases(args.seed)
        chosen = [case for case in found if any(part in case.name for part in args.case or [""])]
        ratios = operations.run(chosen, args.operation or operations.COMPARISONS, args.rounds)
        if args.chart:
            import chart

            chart.draw(ratios, args.chart)
    if "jobs" in sections:
        import jobs

        jobs.run(args.data, args.tensorflow, args.seed, args.rounds)
    if "growth" in sections:
        import growth

        growth.run()


if __name__ == "__main__":
    main()
