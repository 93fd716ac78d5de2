"""Compares the engine with the reference on a range of seeds, and shrinks what differs."""

import argparse
import sys
from collections import Counter
from functools import partial

from .comparison import compare, differences_on
from .generator import ALL_GROUPS, generate
from .shrinking import shrink
from .sparse import FEATURES, generate_sparse


def main():
    parser = argparse.ArgumentParser(prog="python -m reference", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("end", type=int, help="the seed after the last")
    parser.add_argument("--variants", type=int, default=30, help="designs of each model")
    parser.add_argument("--groups", nargs="+", choices=ALL_GROUPS, default=ALL_GROUPS)
    parser.add_argument(
        "--sparse",
        nargs="*",
        choices=FEATURES,
        metavar="FEATURE",
        help=f"models with one to three features, or with just these: {', '.join(FEATURES)}",
    )
    parser.add_argument("--list", action="store_true", help="list all seeds that differ, unshrunk")
    options = parser.parse_args()
    if options.sparse is None:
        generator = partial(generate, groups=(ALL_GROUPS[0], *options.groups))
    else:
        generator = partial(generate_sparse, features=options.sparse)
    outcomes, unknown, failed = Counter(), set(), False
    for seed in range(options.first, options.end):
        findings = compare(generator, seed, options.variants)
        outcomes += findings.outcomes
        unknown |= {name.split(".")[-1] for name in findings.unknown_figures}
        if findings.mismatches:
            failed = True
            model, lines = min(findings.mismatches, key=lambda mismatch: len(mismatch[1]))
            print(f"seed {seed}: {len(findings.mismatches)} differ, as in {lines[0]}", flush=True)
            if not options.list:
                model = shrink(model)
                print(model.text(), *differences_on(model), sep="\n")
                break
    for outcome, number in outcomes.most_common():
        print(f"{number:7} {outcome}")
    if unknown:
        print("Statistics that the reference lacks:", *sorted(unknown))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
