"""What raises or lowers a paper's rank, for an analyst of Chinese AI policy and frontier research."""

_BY_WEIGHT = {
    4.0: "China, Chinese, export control, AI governance, AI regulation, AI policy, AI Act, Ascend, Huawei, censorship",
    3.0: "technical report, frontier AI, trillion, dangerous capability, CBRN, biosecurity, loss of control",
    2.0: "scaling law, AI safety, pretraining, pre-training, frontier model, open-weight, scheming, sandbagging, "
    "self-improvement, sparse attention, linear attention, reward hacking, misalignment",
    1.0: "post-training, RLVR, reinforcement learning, foundation model, coding agent, computer use, SWE-bench, "
    "long-horizon, distillation, watermark, jailbreak, deployed, in production, open-source, KV cache, scaling",
    -2.0: "clinical, medical, patient, traffic, wireless, UAV, agricultural, student paper, workshop, shared task, "
    "case study, preliminary, thesis",
}
INTERESTS = {word: weight for weight, words in _BY_WEIGHT.items() for word in words.split(", ")}
