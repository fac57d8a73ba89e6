"""What raises or lowers a paper's rank, for an analyst of Chinese AI policy and frontier research."""

# A weight and its words. A theme counts once, however many of its words a paper uses.
THEMES: dict[str, tuple[float, str]] = {
    "China": (4, "China, Chinese, Mandarin, Gaokao, 中国"),
    "its companies": (
        3,
        "Alibaba, Aliyun, Taobao, Alipay, Tencent, WeChat, ByteDance, Douyin, Baidu, Huawei, Meituan, Kuaishou, "
        "Xiaohongshu, Xiaomi, JD.com",
    ),
    "chips": (4, "export control, Ascend NPU, Ascend 910, Cambricon, H800, domestic chip, compute governance"),
    "governance": (
        3,
        "AI governance, AI regulation, AI policy, AI Act, policymaker, regulator, censorship, geopolitical, "
        "national security, sovereign AI",
    ),
    "frontier risk": (
        3,
        "dangerous capability, CBRN, biosecurity, loss of control, scheming, sandbagging, self-replication, "
        "catastrophic risk, cyber capability, exploit generation, AI R&D, recursive self-improvement",
    ),
    "safety": (
        1.5,
        "AI safety, reward hacking, emergent misalignment, deceptive alignment, jailbreak, red-teaming, watermark",
    ),
    "model reports": (2, "technical report, gold medal, open-weight release, flagship model"),
    "scale": (2.5, "trillion, scaling law, activated parameter, active parameter, thousands of GPUs, GPU cluster"),
    "the frontier": (1.5, "frontier model, frontier AI, frontier LLM, frontier agent"),
    "training": (1, "LLM pre-training, pre-training data, post-training, mid-training, RLVR, agentic RL"),
    "efficiency": (1, "sparse attention, linear attention, KV cache, speculative decoding, FP4, FP8"),
    "autonomy": (1, "coding agent, computer use, SWE-bench, long-horizon, deep research, autonomous research"),
    "in use": (1, "in production, production deployment, online A/B, millions of users"),
    "narrow fields": (
        -3,
        "clinical, medical, patient, MRI, traffic, vessel, wireless, UAV, agricultural, tabular, financial, "
        "recommendation, sign language, classroom",
    ),
    "small studies": (-3, "workshop, shared task, system report, case study, preliminary, master's thesis"),
}
