"""What each field of a model file may hold. That of an HMDP's state is in ``inference.plain``."""

MODEL = """
text.word_totals            f8    count     words
text.n_duplicates           int   count
n_iter                      int   count
converged                   bool  -
"""
FIT = """
state.global_prior          real  weights   topics
state.topic_shares          real  shares    topics
state.topic_word            real  shares    topics words
state.concentrations.alpha1 real  positive
state.concentrations.*      real  positive
state.history.*             real  measured  2
state.draws.index           int   count     draws
state.draws.columns         text  -         columns
state.draws.data?           real  count     draws columns
"""
REGIONS = """\
regions.clusters            real  shares    nodes topics
regions.mixed               real  share     nodes topics
regions.eta                 real  weight    edges
"""
HMDP = """
seed                        int   count
weights                     f8    shares    sources
seeding?.*.3                int   finite
seeding?.*.4?               real  share
seeding?.*.5?               int   <topics
"""
SUMMARY = """
calibration.correction      real  finite    topics topics
calibration.dispersion      real  count     topics
calibration.size_variance   real  count     topics
calibration.correlation     real  cosine    topics topics
calibration.confusion       real  tally     topics topics
sums.documents              real  count     nodes
sums.scored                 real  count     nodes
sums.scores                 real  finite    nodes topics
sums.scatter                real  count     nodes topics
explained?.subsets          int   share     subsets contexts
explained?.gains            real  finite    subsets batches
explained?.variation        real  finite    batches
dispersion?                 real  count     topics
"""
_LEVELS = "levels_          text  -         levels"
_LINE = """
spans_                      real  rising    clusters 2
overflow_                   int   count     2
n_rows_                     int   count
"""
CONTEXT = {
    "Category": _LEVELS,
    "Network": _LEVELS,
    "Tags": _LEVELS + "\nsets_.**  int  <levels  members",
    "Ordinal": _LINE + _LEVELS,
    "Timeline": _LINE + "numeric_  bool  -",
    "Cycle": "n_clusters_   int   positive",
    "Place": """
centres_                    f8    unit      regions 3
kappas_                     f8    positive  regions
links_                      int   <regions  2 links
""",
    "Embedding": """
length_                     int   count
centres_                    real  cosine    cells coordinates
parents_                    int   <cells    cells parents
eigenmap_?.0                real  cosine    anchors dimensions
eigenmap_?.1                real  finite    anchors coordinates
""",
}
HMDP_OF_VERSION_4 = """
state.pi0                   f8    shares    topics
state.alpha                 f8    positive
state.beta                  f8    positive
state.gamma                 f8    positive
state.zeta                  f8    shares    sources
state.belief                real  count     sources
state.strength              f8    positive  sources
state.delta                 f8    positive  sources
state.borrowing             real  share     sources
state.held_out              bool  -
state.history.*             real  measured  2
state.main.words            f4    tally     words lanes
state.aside.words           f4    tally     words lanes
state.main.tables           f4    tally     edges lanes
state.aside.tables          f4    tally     edges lanes
state.main.group_sizes      f8    tally     nodes
state.aside.group_sizes     f8    tally     nodes
summary?.documents          real  count     nodes
summary?.scored             real  count     nodes
summary?.scores             real  finite    nodes topics
summary?.scatter            real  count     nodes topics
state.closed                int   <topics   closed
"""
