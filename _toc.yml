format: jb-book
root: chapters/start/index
parts:
  - caption: I. Foundations
    numbered: true
    chapters:
      - file: chapters/foundations/01_priors
      - file: chapters/foundations/02_networks
      - file: chapters/foundations/03_sphere
      - file: chapters/foundations/04_topic_models
      - file: chapters/foundations/05_inference
      - file: chapters/foundations/06_judging
      - file: chapters/foundations/07_dirichlet_processes
  - caption: II. Voting
    numbered: true
    chapters:
      - file: chapters/voting/08_liquid_democracy
      - file: chapters/voting/09_power_indices
      - file: chapters/voting/10_predicting_power
  - caption: III. One context
    numbered: true
    chapters:
      - file: chapters/one_context/11_earlier_models
      - file: chapters/one_context/12_regions
      - file: chapters/one_context/13_mgtm
      - file: chapters/one_context/14_comparison
  - caption: IV. Many contexts
    numbered: true
    chapters:
      - file: chapters/many_contexts/15_hmdp
      - file: chapters/many_contexts/16_inference
      - file: chapters/many_contexts/17_time_and_cycles
      - file: chapters/many_contexts/18_profiles
      - file: chapters/many_contexts/19_predicting
      - file: chapters/many_contexts/20_streams
  - caption: Beside the thesis
    chapters:
      - file: chapters/manual/held
      - file: chapters/manual/thesis
      - file: chapters/manual/errata
  - caption: Recipes
    chapters:
      - file: chapters/recipes/posts_over_time
      - file: chapters/recipes/geotagged_text
      - file: chapters/recipes/survey_profiles
      - file: chapters/recipes/weighted_votes
  - caption: Manual
    chapters:
      - file: chapters/manual/notation
      - file: chapters/manual/course
      - file: chapters/manual/command
      - file: chapters/manual/report
      - file: chapters/manual/usage
      - file: chapters/manual/words
      - file: chapters/manual/shaping
      - file: chapters/manual/findings
      - file: chapters/manual/evidence
      - file: chapters/manual/coming_from
      - file: chapters/manual/streams
      - file: chapters/manual/voting
      - file: chapters/manual/tables
      - file: chapters/manual/api
      - file: chapters/manual/benchmarks
        sections:
          - file: chapters/manual/benchmarks_findings
          - file: chapters/manual/benchmarks_evidence
          - file: chapters/manual/benchmarks_steps
      - file: chapters/manual/development
      - file: chapters/manual/bibliography
