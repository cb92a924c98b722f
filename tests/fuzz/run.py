"""Runs every target of the fuzzing programs in a directory, one on each processor."""
import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import TARGETS, Target

SECONDS_PER_INPUT = 20
LONGEST_INPUT = 16384


def find_targets(directory, scratch):
    for source in sorted(Path(__file__).parent.glob("*_fuzz.c")):
        own = scratch / source.stem
        own.mkdir()
        make = TARGETS.get(source.stem)
        for target in make(own) if make else [Target(source.stem.removesuffix("_fuzz"))]:
            yield directory / source.stem, target


def run(program, target, scratch, options):
    """Returns whether it found nothing. An input that fails is kept beside the program."""
    corpus = scratch / "corpora" / target.name
    corpus.mkdir(parents=True)
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(seed)
    if options.input:
        work = [options.input]
    elif options.seconds:
        work = [corpus, f"-max_total_time={options.seconds}"]
    else:
        work = [corpus, "-seed=1", "-entropic=0", f"-runs={target.runs}"]
    done = subprocess.run(
        [program, *work, f"-timeout={SECONDS_PER_INPUT}", f"-max_len={LONGEST_INPUT}",
         "-print_funcs=0", f"-artifact_prefix={program.parent}/{target.name}-"],
        env={**os.environ, **target.environment}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        errors="replace")
    if done.returncode:
        print(f"FAILED {target.name}", *done.stdout.splitlines()[-80:], sep="\n", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("words", nargs="*", help="only the targets whose names hold one of these")
    parser.add_argument("--seconds", type=int, help="search for this long in each target, unseeded")
    parser.add_argument("--input", help="run this one input, such as one that failed")
    options = parser.parse_intermixed_args()
    processors = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(processors) as pool:
        results = [pool.submit(run, program, target, Path(scratch), options)
                   for program, target in find_targets(options.directory, Path(scratch))
                   if any(word in target.name for word in options.words or [""])]
        passed = sum(result.result() for result in results)
    print(f"fuzz: {passed} of {len(results)} targets found nothing")
    return 0 if results and passed == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
