"""Every constant of inference, with its reason.

Those of the HMDP were chosen on the tuning corpora of ``benchmarks/corpora.py``, and on no others.
"""

# The priors of the model.
HYPERPRIORS = {  # gamma distributions: shape, rate
    "alpha": (1.0, 0.1),
    "beta": (1.0, 1.0),
    "gamma": (1.0, 0.1),
    # It weighs as 20 tables. Or a few hundred short texts would each get a single topic.
    "hmdp alpha": (20.0, 10.0),
}
# The most that an HMDP's word prior weighs, against the mean topic's tokens. Unbounded, few or
# short texts prefer topics that are all but b, and shares that are far too extreme.
MOST_SMOOTHING = 1 / 3
# The most that an HMDP's α₀ is, for each topic. A flatter cluster is all but π₀, so that noise
# could have any weight.
MOST_ALPHA0 = 1.0
ZETA_PRIOR = 0.5  # for each context (Jeffreys); at 1, noise keeps what the words cannot rule out
BASE_PRIOR = 0.1  # b ~ Dir(this); at 1, words that occur once take too much of it
OWN_SHARE_PRIOR = (1.0, 9.0)  # λ ~ Beta(this): a cluster's own words are a tenth of its text
SMALLEST_SHARE = 1e-12  # of a topic in π₀, so that float32 products of it stay above zero

# Where learned values start.
START_ALPHA, START_BETA = 3.0, 0.02
START_SMOOTHING = 0.4  # an HMDP's β; from below, topics are slow to share their common words
START_ALPHA0 = 10.0  # the mean of its prior
START_ZETA = 0.05  # a real context grows from here quickly, whereas noise would shrink slowly
START_BORROWING = 0.3  # a neighbour's η against the own; equal ones would stay equal for ever
START_BORROWING_MGTM = 0.01  # it has no variational start in which regions could come to differ

# The spectral start.
# Added to each word's frequency, or eigenvectors sit on rare words: mean frequencies, and at most.
RARE_WORD_DAMPING, MOST_DAMPING = 3, 120
CLUSTER_ROW_WEIGHT = 0.6  # against documents; at 1, the clusters' noise would hide faint topics
MOST_START_WORDS = 8_000  # the commonest; rarer ones cost time, and add little evidence
MOST_EIGENVECTORS = 200  # and topics to start with; their cost grows with the square
ABOVE_CHANCE = (1.03, 1.2)  # times a shuffled corpus's eigenvalue: stands out; does so clearly
CHANCE_SPREAD = 4  # that eigenvalue varies by up to this times V^(-2/3) of itself (Tracy and Widom)
FAINT_TOKENS = 1_000  # that a topic needs unless it stands out clearly; with fewer it never settles
NEARLY_ALL = 2 / 3  # of n_topics; the count errs low on faint topics, so from here on all are kept
VARIMAX_STEPS = 30  # the rotation has settled by then
NEW_THEME = 0.5  # a mini-batch's topic with no larger overlap with any known one gets a spare topic
AUTO_TOPICS = 100  # the eigenvalues that n_topics="auto" looks at, and so the most that it finds

# Seed words. Their weight was chosen on the injuries.
SEED_WEIGHT = 10  # pseudo-tokens for each token of a seed; more change nothing
SEED_OVERLAP = 0.4  # with less, a seeded topic is not the one that the start has found

# The variational loop.
RELAXATION = (3.0, 2.0, 1.5, 1.0)  # ω of the sweeps between two M-steps; the last is plain CVB0
ZETA_RELAXATION = 3  # of ζ's steps in the start and early in the burn-in; they creep like EM's
WAITING_SWEEPS = 8  # before the concentrations move, topics need some shape
PATIENCE = 36  # sweeps over which convergence is judged
TAU, KAPPA = 64, 0.5  # the thesis's Robbins-Monro step (τ + t)^-κ, for partial_fit
MINI_BATCH_TOKENS = 2**15  # t counts mini-batches of at least this size
LARGEST_BLOCK = 10**9  # entries times topics: 2 GB of q

# Passes over a corpus that is not sampled whole.
SAMPLE_TOKENS = 500_000  # that the sampler gets; enough for the weights and concentrations
LARGER_SAMPLE = 2_000_000  # if topics are too faint in that
N_FOLDS = 4  # each is refitted to the other three
FOLD_RELAXATION = (1.0, 8.0, 3.0, 1.0)  # q starts from nothing, so the first sweep cannot overshoot
PASS_RELAXATION = (1.0, 3.0, 2.0)  # of a fold's counts, in turn; plain passes alone creep like EM
FOLD_BLOCK = 2**24  # entries times topics that are in memory at a time
GROWTH = 8  # of the share that is read, from one stage of passes to the next
STAGE_TOKENS = 250_000_000  # that the last stage may read; it makes two passes in any case

# The sampler.
START_SWEEPS, BURN_IN, WINDOW = 24, 64, 100  # variational, then discarded, then averaged together
FEWEST_SAMPLED = 32  # sweeps; an average of fewer draws is worse than going on variationally
WEIGHT_ERROR = 0.035  # further windows are drawn until ζ's Monte Carlo error is below this
FEWEST_WINDOWS = 18  # whose means can show that error; until then a window counts as one draw
SHIFT_CELLS = 2**13  # that Metropolis steps for ζ may read at a time; a larger corpus needs none
CLUSTER_INTERVAL = 2  # sweeps between draws of an HMDP's clusters, which cost half a sweep
PRIOR_INTERVAL = 4  # sweeps between draws of the word prior
HISTORY_INTERVAL = 16
REPEATS = 3  # tables and concentrations hold each other back, and cost less than counting seats
BLOCK_TOKENS = 2**13  # times B³, for B × B blocks; each has to take up its documents anew
# Above these, the sparse kernel is the faster. An HMDP's word prior and contexts slow it down.
MOST_DENSE_TOPICS, MOST_DENSE_HMDP = 128, 384
MOST_TOKENS = 5 * 10**8  # about 10 GB
SPARE_SIZE = 0.02  # of the mean topic's tokens; a smaller topic of an HMDP is emptied

# The held-out documents that choose α₁ for prediction.
HELD_OUT_CELLS, HELD_OUT_TOKENS = 2**23, 2**15  # at most; cells are tokens times topics
FEWEST_HELD_OUT = 500  # tokens; fewer tell nothing
LOG_FACTORS = (0.0, 0.7, 1.4)  # of the posterior's α₁ that are tried

# The search of the HDP and MGTM, which start with far too many topics.
MERGE_ROUNDS, FIRST_MERGE = 16, 20  # before that sweep, topics have not yet come to differ
# The gain flatters a pair, whose tokens were assigned with knowledge of the later ones. So the
# smaller topic must earn some nats for each of its tokens. A minor topic that the other dwarfs may
# be made of noise alone, and must also earn some for each of its distinct words.
NATS_A_TOKEN, NATS_A_WORD, MINOR_SHARE = 0.12, 1.3, 0.05
STEADY_SHARE, STEADY_TOKENS = 0.6, 10  # a steady topic never falls below this share of its mean
MAJOR_SHARE = 0.05  # of the tokens; in a small corpus, even such a topic may die and come back
