"""Compiled loops: arrays in, arrays out. They check no index, so their callers must.

Work is cut into pieces by the data alone, and no two pieces write to one place. A result is
therefore the same on any number of threads.
"""
