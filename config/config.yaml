# Every key is described in docs/configuration.md. Secrets go in .env, never here.
# These addresses come from public records and have not been tried against the live sites: run `frontier doctor`.

data_dir: ../data
timezone: Europe/London
digest: {time: "07:30"}
alerts: {per_week: 2}

email:
  via: file   # or postmark, resend, smtp
  from: frontier@example.org
  to: [analyst@example.org]

# llm: {}                  # English glosses; needs ANTHROPIC_API_KEY
# search: {meaning: true}  # search by meaning; needs the `meaning` extra

# A regulator's notice reaches the digest if its title, body or attachments hold one of these.
keywords: [人工智能, 算法, 大模型, 生成式, 智能体, 深度合成, 生成合成, 拟人化, 具身智能, 基础模型, 语言模型, 机器学习, 深度学习,
           训练数据, 语料, 算力, 智算, 人脸识别, 人形机器人, 自动驾驶, 数字虚拟人, 数字人, AI, AIGC, LLM]

arxiv:
  categories: [cs.AI, cs.CL, cs.LG, cs.CV, stat.ML]
  keywords: [LLM, large language model, agent, agentic, RL, MoE, mixture-of-experts, long-context, technical report,
             AI governance, AI regulation, export control]
  # authors:      a team's name or two people of one lab make a paper its own; prefer names that few people share.
  # aliases:      model names. families: those that are ordinary words too, and so count only with a version.
  # orgs:         its names on GitHub and the model hubs. affiliations: by default, the lab's name.
  roster:
    DeepSeek:
      authors: [DeepSeek-AI, Wenfeng Liang, Damai Dai, Chengqi Deng, Chenggang Zhao, Huazuo Gao, Wangding Zeng,
                Xingkai Yu, Zhenda Xie, Runxin Xu, Junxiao Song]
      aliases: [DeepSeek, Deepseek, Janus-Pro]
      orgs: [deepseek-ai]
    Alibaba:
      authors: [Qwen, Qwen Team, Junyang Lin, Jingren Zhou, Dayiheng Liu, Binyuan Hui, Rui Men, Xingzhang Ren,
                Xuancheng Ren, Kai Dang]
      aliases: [Qwen, QwQ, QVQ, Tongyi]
      families: [Wan]
      orgs: [QwenLM, Qwen, Alibaba-NLP, Wan-Video, Wan-AI]
      affiliations: [Alibaba, Qwen, Tongyi]
    Moonshot:
      authors: [Kimi Team, Zhilin Yang, Jianlin Su, Yulun Du, Guokun Lai, Enzhe Lu, Zhejun Jiang, Weiran He, Enming Yuan]
      aliases: [Kimi, Kimina]
      families: [Moonlight]
      orgs: [MoonshotAI]
      affiliations: [Moonshot AI]
    Zhipu:
      authors: [Team GLM, Aohan Zeng, Zhengxiao Du, Qinkai Zheng, Xiaotao Gu, Zhenyu Hou, Yuxiao Dong]
      aliases: [ChatGLM, AutoGLM, GLM-OCR, CogVLM, CogAgent, CogVideo, CogView, CodeGeeX, Zhipu]
      families: [GLM]
      orgs: [zai-org, THUDM, ZhipuAI]
      affiliations: [Zhipu, Z.ai]
    MiniMax:
      authors: [MiniMax]
      aliases: [MiniMax]
      orgs: [MiniMax-AI, MiniMaxAI]
    ByteDance:
      authors: [ByteDance Seed]
      aliases: [Doubao, Seedance, Seedream, UI-TARS, Seed-OSS, Seed-Coder, Seed-Prover]
      families: [Seed]
      orgs: [ByteDance-Seed, bytedance, bytedance-research]
    Tencent:
      aliases: [Hunyuan, Hy3, Youtu]
      orgs: [Tencent-Hunyuan, tencent]
    Baidu:
      aliases: [ERNIE, PaddleOCR]
      orgs: [PaddlePaddle, baidu]
    StepFun:
      authors: [StepFun]
      aliases: [StepFun, Step-Audio, Step-Video, GOT-OCR]
      families: [Step]
      orgs: [stepfun-ai]
    Xiaomi:
      authors: [LLM-Core-Team Xiaomi]
      aliases: [MiMo]
      orgs: [XiaomiMiMo]
    Meituan:
      authors: [Meituan LongCat Team]
      aliases: [LongCat]
      orgs: [meituan-longcat]
    Ant Group:
      authors: [Ling Team]
      families: [Ling, Ring]
      orgs: [inclusionAI]
      affiliations: [Ant Group, Inclusion AI]
    Shanghai AI Lab:
      aliases: [InternLM, InternVL, InternVideo, Intern-S1]
      orgs: [InternLM, OpenGVLab]
      affiliations: [Shanghai AI Lab, Shanghai AI Laboratory, Shanghai Artificial Intelligence Laboratory]
    OpenBMB:
      aliases: [MiniCPM]
      orgs: [OpenBMB]
      affiliations: [OpenBMB, ModelBest]
    BAAI:
      families: [Emu, BGE]
      orgs: [FlagOpen, BAAI]
      affiliations: [BAAI, Beijing Academy of Artificial Intelligence]
    Baichuan:
      aliases: [Baichuan]
      orgs: [baichuan-inc]
    01.AI:
      authors: [01.AI]
      aliases: [Yi-Lightning]
      families: [Yi]
      orgs: [01-ai]
    Xiaohongshu:
      aliases: [dots.llm1, dots.ocr]
      orgs: [rednote-hilab]
    Kuaishou:
      authors: [Kwai Keye Team]
      aliases: [Kwai Keye, Keye-VL]
    SenseTime:
      aliases: [SenseNova]
    Huawei:
      aliases: [openPangu, Pangu Ultra, Pangu Pro]

sources:
  # Regulators. On a `docket: true` board, a new or changed consultation sends an alert.
  cac:
    kind: cac
    boards:
      - {url: "https://www.cac.gov.cn/hdfw/wxan/A093802index_1.htm", docket: true}   # 网信@你: consultations
      - https://www.cac.gov.cn/wxzw/wxfb/A093702index_1.htm            # 网信发布: releases
      - https://www.cac.gov.cn/wxzw/zcfg/bmgz/A09370303index_1.htm     # 部门规章: departmental rules
      - https://www.cac.gov.cn/wxzw/zcfg/gfxwj/A09370305index_1.htm    # 规范性文件: normative documents
      - https://www.cac.gov.cn/wxzw/zcfg/zcwj/A09370306index_1.htm     # 政策文件: policy documents
  filings:   # standing pages that gain attachments in place
    kind: cac
    pages:
      - {url: "https://www.cac.gov.cn/2024-04/02/c_1713729983803145.htm", docket: true}   # generative AI services
      - {url: "https://www.cac.gov.cn/2022-08/12/c_1661927474338504.htm", docket: true}   # algorithms
  tc260:
    kind: tc260
    boards:
      - {url: "https://www.tc260.org.cn/tc260-webapp/api/projectOpinion/list", docket: true}   # draft standards
      - {url: "https://www.tc260.org.cn/tc260/tzgg/list.shtml", docket: true}   # 通知公告: notices and draft guides
      - https://www.tc260.org.cn/tc260/xwdt1/list.shtml   # 新闻动态: news, where major documents also appear
      - https://www.tc260.org.cn/tc260/sjzn/list.shtml    # 实践指南: practice guides
  miit:   # most of its consultations are not about AI, so keywords pick from them and none alerts
    kind: miit
    boards:
      - https://www.miit.gov.cn/gzcy/yjzj/index.html            # 意见征集: consultations
      - https://www.miit.gov.cn/zwgk/zcwj/wjfb/tz/index.html    # 通知: notices
      - https://www.miit.gov.cn/zwgk/wjgs/index.html            # 文件公示: public display

  # Research
  arxiv: {kind: arxiv, timeout: 90}   # a page of records is several megabytes
  github:                             # these fit the limit without GITHUB_TOKEN; with one, add as many as you like
    kind: github
    orgs: [deepseek-ai, QwenLM, MoonshotAI, zai-org, MiniMax-AI, ByteDance-Seed, Tencent-Hunyuan, stepfun-ai]
  huggingface:
    kind: huggingface
    orgs: [deepseek-ai, Qwen, Alibaba-NLP, moonshotai, zai-org, MiniMaxAI, ByteDance-Seed, bytedance-research, tencent,
           baidu, PaddlePaddle, stepfun-ai, XiaomiMiMo, meituan-longcat, inclusionAI, internlm, OpenGVLab, openbmb,
           BAAI, baichuan-inc, 01-ai, rednote-hilab]

  # Discourse
  qbitai: {kind: feed, url: "https://www.qbitai.com/feed", category: discourse, timezone: Asia/Shanghai}   # 量子位
  jiqizhixin:   # 机器之心; put JIQIZHIXIN_TOKEN in .env
    kind: feed
    url: "https://mcp.applications.jiqizhixin.com/rss?token=${JIQIZHIXIN_TOKEN}"
    category: discourse
    timezone: Asia/Shanghai
    ttl: 3600   # the free tier allows one request an hour
    retries: 0
  captures: {kind: capture, file: capture.md}

  rivals:
    kind: feed
    category: rivals
    urls:
      - https://chinai.substack.com/feed
      - https://www.geopolitechs.org/feed
      - https://aisafetychina.substack.com/feed
      - https://www.chinatalk.media/feed
      - https://www.recodechinaai.com/feed
