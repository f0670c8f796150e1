format: jb-book
root: chapters/start/index
parts:
  - caption: IV. Many contexts
    chapters:
      - file: chapters/many_contexts/15_hmdp
      - file: chapters/many_contexts/16_inference
      - file: chapters/many_contexts/17_time_and_cycles
  - caption: Manual
    chapters:
      - file: chapters/manual/usage
      - file: chapters/manual/api
      - file: chapters/manual/benchmarks
      - file: chapters/manual/errata
      - file: chapters/manual/development
      - file: chapters/manual/bibliography
