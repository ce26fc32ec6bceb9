"""An invented online game, in which the ratings under test decide who meets whom.

Run `python -m benchmarks.simulator --help`. `world` holds the players and plays their matches, `raters` the
rating libraries, `season` the loop that joins them, and `measures` what is read from a season.
"""
