"""What raises or lowers a paper's rank, for an analyst of Chinese AI policy and frontier research."""

SMALLEST_LAB_TEAM, LARGE_TEAM, HUGE_TEAM = 8, 15, 40  # authors

COMPANIES = "its companies"  # the roster's companies count toward this theme too
# A weight and its words. A theme counts once, however many of its words a paper uses.
THEMES: dict[str, tuple[float, str]] = {
    "China": (6, "China, Chinese, PRC, Gaokao, Taiwan, Xinjiang, Uyghur, Tiananmen, 中国"),
    "China as the subject": (
        3,
        "China's, Chinese AI, Chinese LLM, Chinese model, Chinese lab, Chinese company, Chinese government, "
        "Chinese-origin, Chinese-developed, Chinese open-weight, Chinese social media, US-China, U.S.-China, "
        "Communist Party, state media",
    ),
    COMPANIES: (
        4,
        "Alibaba, Aliyun, Taobao, Alipay, Tencent, WeChat, ByteDance, Douyin, Baidu, Huawei, Meituan, Kuaishou, "
        "Xiaohongshu, Xiaomi, JD.com, Weibo, Zhihu",
    ),
    "chips": (
        6,
        "export control, Ascend NPU, Ascend 910, Huawei Ascend, Ascend C, CANN, CloudMatrix, MetaX, Biren, Cambricon, "
        "Hygon, Moore Threads, Kunlunxin, domestic chip, domestic accelerator, domestic GPU, compute governance",
    ),
    "governance": (
        4,
        "AI governance, AI regulation, AI policy, AI Act, frontier AI, frontier safety, safety case, censorship, "
        "geopolitical, geopolitics, national security, sovereign AI, AI sovereignty, international agreement, AI race",
    ),
    "policy": (2, "policymaker, regulator, legislation, open-weight release, third-party audit"),
    "frontier risk": (
        3,
        "dangerous capability, CBRN, biosecurity, loss of control, scheming, sandbagging, self-replication, "
        "catastrophic risk, cyber capability, exploit generation, AI R&D, recursive self-improvement, AI control, "
        "AI scientist, automated AI research, bioweapon",
    ),
    "safety": (
        3,
        "AI safety, reward hacking, emergent misalignment, deceptive alignment, deception, alignment faking, "
        "evaluation awareness, safety alignment, monitorability, tamper-resistant",
    ),
    "misuse": (1, "jailbreak, red-teaming, watermark, prompt injection"),
    "model reports": (2, "technical report, gold medal, flagship model"),
    "scale": (2.5, "trillion, scaling law, activated parameter, active parameter, thousands of GPUs, GPU cluster"),
    "open models": (1.5, "release our model, release the model, model weights are, pretrained from scratch"),
    "the frontier": (1.5, "frontier model, frontier LLM, frontier agent"),
    "training": (1, "LLM pre-training, pre-training data, post-training, mid-training, RLVR, agentic RL"),
    "efficiency": (1, "sparse attention, linear attention, KV cache, speculative decoding, FP4, FP8, H800"),
    "autonomy": (1, "coding agent, computer use, SWE-bench, long-horizon, deep research, autonomous research"),
    "in use": (2, "in production, production deployment, production scale, online A/B, millions of users"),
    "narrow fields": (
        -3,
        "clinical, medical, patient, MRI, traffic, vessel, wireless, UAV, agricultural, tabular, financial, "
        "recommendation, sign language, classroom, dialect, handwriting, weather, urban, remote sensing, phonetic",
    ),
    "small studies": (-3, "workshop, shared task, system report, case study, preliminary, master's thesis"),
}
