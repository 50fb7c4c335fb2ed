"""The built-in names that no third party can have been using. This list never grows.

A plugin that takes any other built-in's name keeps it, and the built-in is then `il-nlg:NAME`.
"""

FIRST_RELEASE = {
    "baseline": "retrieval outputs",
    "command": "train generate evaluate explain pin data plugins run report judge",
    "corpus": "demo demo-tagging sf-hotel sf-restaurant laptop tv e2e bagel ud-ewt",
    "reader": "table rnnlg bagel conllu",
    "expert": "reference tags",
    "aligner": "naive random gold",
    "learner": "arow sgd softmax",
    "loss": "bleu rouge harmonic hamming",
    "metric": "bleu rouge nist err dangling loops accuracy",
    "preset": "paper best",
    "split": "given unseen",
    "strategy": "lols searn dagger v-dagger aggrevate cloning",
    "system": "generation tagging",
}
