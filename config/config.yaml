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
  # aliases:      model names; Intern-* is any name that starts so.
  # families:     model names that are ordinary words too, and so count only with a version.
  # orgs:         its names on GitHub and the model hubs. affiliations: by default, the lab's name.
  # products:     its services, as in "deployed on Taobao".
  # companies:    the legal names under which it files with CAC, in full.
  roster:
    DeepSeek:
      authors: [DeepSeek-AI, Wenfeng Liang, Damai Dai, Chengqi Deng, Chenggang Zhao, Huazuo Gao, Wangding Zeng,
                Xingkai Yu, Zhenda Xie, Runxin Xu, Junxiao Song]
      aliases: [DeepSeek, Deepseek, Janus-Pro]
      orgs: [deepseek-ai]
      companies: [杭州深度求索人工智能基础技术研究有限公司, 北京深度求索人工智能基础技术研究有限公司]
    Alibaba:
      authors: [Qwen, Qwen Team, Junyang Lin, Jingren Zhou, Dayiheng Liu, Binyuan Hui, Rui Men, Xingzhang Ren,
                Xuancheng Ren, Kai Dang]
      aliases: [Qwen, QwQ, QVQ, Tongyi, CosyVoice, Fun-ASR, Lingshu, Z-Image, mPLUG, GUI-Owl, AgentScope, RynnBrain,
                RynnVLA, QuarkMed, QuarkAudio, ABot-*]
      families: [Wan, Ovis, Marco]
      orgs: [QwenLM, Qwen, Alibaba-NLP, Wan-Video, Wan-AI, Tongyi-MAI, Tongyi-ConvAI, Tongyi-Zhiwen, ali-vilab,
             AIDC-AI, X-PLUG, FunAudioLLM, HumanAIGC, DAMO-NLP-SG, agentscope-ai, Qwen-Applications, modelscope,
             TaoLiveAIGC, Accio-Lab]
      affiliations: [Alibaba, Qwen, Tongyi, DAMO Academy]
      products: [Taobao, Tmall, Aliyun, Alimama, AliExpress, Amap, DingTalk, Quark App, Xianyu, Fliggy, Cainiao, Lazada,
                 Youku, Ele.me]
      companies: [阿里巴巴达摩院（杭州）科技有限公司, 通义云启（杭州）信息技术有限公司, 阿里云计算有限公司,
                  钉钉科技有限公司, 浙江淘宝网络有限公司, 浙江天猫网络有限公司,
                  杭州阿里巴巴广告有限公司, 杭州阿里巴巴海外信息技术有限公司, 浙江阿里巴巴闲鱼网络科技有限公司]
    Moonshot:
      authors: [Kimi Team, Zhilin Yang, Jianlin Su, Yulun Du, Guokun Lai, Enzhe Lu, Zhejun Jiang, Weiran He, Enming Yuan]
      aliases: [Kimi, Kimina]
      families: [Moonlight]
      orgs: [MoonshotAI]
      affiliations: [Moonshot AI]
      companies: [北京月之暗面科技有限公司]
    Zhipu:
      authors: [Team GLM, Aohan Zeng, Zhengxiao Du, Qinkai Zheng, Xiaotao Gu, Zhenyu Hou, Yuxiao Dong]
      aliases: [ChatGLM, AutoGLM, GLM-OCR, CogVLM, CogAgent, CogVideo, CogView, CodeGeeX, Zhipu, CogVideoX]
      families: [GLM]
      orgs: [zai-org, ZhipuAI]
      affiliations: [Zhipu, Z.ai]
      companies: [北京智谱华章科技有限公司, 北京智谱领航科技有限公司]
    MiniMax:
      authors: [MiniMax]
      aliases: [MiniMax, Hailuo]
      orgs: [MiniMax-AI, MiniMaxAI]
      companies: [上海稀宇科技有限公司]
    ByteDance:
      authors: [ByteDance Seed]
      aliases: [Doubao, Seedance, Seedream, UI-TARS, Seed-OSS, Seed-Coder, Seed-Prover, Seed-Music, Seed-TTS, SeedVR,
                SeedEdit, Seed3D, Seed-X, Seed Diffusion, Seed LiveInterpret]
      families: [Seed]
      orgs: [ByteDance-Seed, bytedance, bytedance-research, volcengine, Phantom-video, FoundationVision]
      products: [Douyin, TikTok, Toutiao, CapCut, Feishu, Volcano Engine]
      companies: [北京抖音信息服务有限公司, 北京字跳网络技术有限公司]
    Tencent:
      aliases: [Hunyuan, Hy3, Youtu, Hy-*, HY-*, WeDLM]
      orgs: [Tencent-Hunyuan, tencent, WeChatCV, AILab-CVC, TMElyralab]
      products: [WeChat, Weixin, Yuanbao, QQ]
      companies: [深圳市腾讯计算机系统有限公司, 腾讯云计算（北京）有限责任公司, 腾讯科技（北京）有限公司]
    Baidu:
      aliases: [ERNIE, PaddleOCR, PP-OCR, Qianfan]
      orgs: [PaddlePaddle, baidu, baidubce]
      companies: [北京百度网讯科技有限公司]
    StepFun:
      authors: [StepFun]
      aliases: [StepFun, Step-Audio, Step-Video, Step-GUI, Step-DeepResearch, StepAudio, GOT-OCR]
      families: [Step]
      orgs: [stepfun-ai]
      companies: [上海阶跃星辰智能科技有限公司]
    Xiaomi:
      authors: [LLM-Core-Team Xiaomi]
      aliases: [MiMo, MiDashengLM]
      orgs: [XiaomiMiMo, MiLM-Plus]
      companies: [小米科技有限责任公司, 北京小米电子产品有限公司]
    Meituan:
      authors: [Meituan LongCat Team]
      aliases: [LongCat]
      orgs: [meituan-longcat, MeiGen-AI]
      products: [Dianping]
      companies: [北京三快科技有限公司]
    Ant Group:
      authors: [Ling Team]
      families: [Ling, Ring, Ming]
      orgs: [inclusionAI, ant-research, codefuse-ai, Robbyant, AQ-MedAI]
      affiliations: [Ant Group, Inclusion AI]
      aliases: [LingBot, CodeFuse, AReaL, LLaDA2, UI-Venus, Ming-Omni, Ming-Flash, Ming-UniAudio, Ming-UniVision]
      products: [Alipay]
      companies: [支付宝（杭州）数字服务技术有限公司, 支付宝（杭州）信息技术有限公司, 蚂蚁金服（杭州）网络技术有限公司,
                  蚂蚁区块链科技（上海）有限公司]
    Shanghai AI Lab:
      aliases: [InternLM, InternVL, InternVideo, Intern-*, InternVLA, InternAgent, InternData, MinerU,
                OpenCompass, SafeWork-R1]
      orgs: [InternLM, OpenGVLab, InternRobotics, InternScience, opendatalab, open-compass, AI45Lab, OpenMEDLab,
             Alpha-VLLM, Vchitect, OpenDataArena]
      affiliations: [Shanghai AI Lab, Shanghai AI Laboratory, Shanghai Artificial Intelligence Laboratory, PJLab]
      companies: [上海人工智能创新中心, 上海人工智能创新中心（上海人工智能实验室）]
    OpenBMB:
      aliases: [MiniCPM, VoxCPM, AgentCPM]
      orgs: [OpenBMB]
      affiliations: [OpenBMB, ModelBest]
      companies: [北京面壁智能科技有限责任公司]
    BAAI:
      families: [Emu, BGE]
      orgs: [FlagOpen, BAAI, baaivision, flagos-ai, FlagAI-Open, VectorSpaceLab]
      affiliations: [BAAI, Beijing Academy of Artificial Intelligence]
      aliases: [RoboBrain, FlagEval, FlagOS]
      companies: [北京智源人工智能研究院]
    Baichuan:
      aliases: [Baichuan]
      orgs: [baichuan-inc]
      companies: [百川智能科技有限公司, 北京百川智能科技有限公司]
    01.AI:
      authors: [01.AI]
      aliases: [Yi-Lightning]
      families: [Yi]
      orgs: [01-ai]
      companies: [北京零一万物科技有限公司]
    Xiaohongshu:
      aliases: [dots.llm1, dots.ocr, FireRed]
      orgs: [rednote-hilab, FireRedTeam]
      products: [RedNote]
      companies: [行吟信息科技（上海）有限公司]
    Kuaishou:
      authors: [Kwai Keye Team]
      aliases: [Kwai Keye, Keye-VL, Kling, Kolors, KAT-Coder, Klear, OneRec]
      orgs: [KlingTeam, KlingAIResearch, Kwaipilot]
      products: [Kwai]
      companies: [北京快手科技有限公司]
    SenseTime:
      aliases: [SenseNova]
      orgs: [OpenSenseNova, sensenova]
      companies: [上海商汤智能科技有限公司]
    Huawei:
      aliases: [openPangu, Pangu Ultra, Pangu Pro, Pangu Embedded]
      orgs: [mindspore-ai, openPangu, noah-research]
      affiliations: [Huawei, Noah's Ark Lab]
      companies: [华为云计算技术有限公司, 华为软件技术有限公司, 华为终端有限公司]
    JD.com:
      aliases: [JoyAI, JoyAgent, JoyVASA]
      orgs: [jd-opensource, jdopensource, JoyAI, JD-GenX]
      affiliations: [JD.com, JD Explore, Jingdong]
      products: [JD App, JD Logistics, JD Health, JD Retail]
    China Telecom:
      aliases: [TeleChat, TeleAI]
      orgs: [Tele-AI, TeleHuman]
      affiliations: [China Telecom, TeleAI]
    China Mobile:
      aliases: [JT-Math, JT-Safe]
      orgs: [JT-LM]
    China Unicom:
      orgs: [UnicomAI]
    iFlytek:
      aliases: [SparkDesk]
      orgs: [iflytek]
    NetEase:
      orgs: [netease-youdao, FuxiVirtualHuman]
      products: [Youdao]
    Kunlun Tech:
      aliases: [Skywork, SkyReels]
      orgs: [SkyworkAI]
      affiliations: [Skywork, Kunlun Inc]
    Qihoo 360:
      aliases: [360Zhinao]
      orgs: [Qihoo360, 360CVGroup]
      affiliations: [Qihoo, 360 AI Research]
    Bilibili:
      aliases: [IndexTTS]
      orgs: [bilibili, IndexTeam, index-tts]
    Weibo:
      aliases: [VibeThinker]
      orgs: [WeiboAI]
    OPPO:
      aliases: [AndesVL]
      orgs: [OPPO-Mente-Lab, MadeAgents]
    vivo:
      aliases: [BlueLM]
      orgs: [vivo, vivo-ai-lab, vivoCameraResearch]
      affiliations: [vivo AI Lab, vivo Mobile]
    ZTE:
      orgs: [ZTE-AICloud]
    Inspur:
      orgs: [IEIT-Yuan, Yuan-lab-LLM, YuanLabAI]
    DiDi:
      orgs: [didi]
      affiliations: [DiDi Chuxing, DiDi Global]
      products: [DiDi]
    Li Auto:
      aliases: [MindVLA]
      families: [MindGPT]
      orgs: [LiAutoAD]
    XPeng:
      orgs: [xpeng-robotics]
      affiliations: [XPeng, XPENG]
    Horizon Robotics:
      orgs: [HorizonRobotics]
    AgiBot:
      orgs: [AgibotTech, agibot-world]
      affiliations: [AgiBot, AGIBOT, Agibot]
    Unitree:
      aliases: [UnifoLM]
      orgs: [unitreerobotics]
      affiliations: [Unitree Robotics]
    Galbot:
      orgs: [GalaxyGeneralRobotics]
    ShengShu:
      aliases: [Vidu]
      orgs: [shengshu-ai]
    Infinigence:
      aliases: [Megrez]
      orgs: [infinigence]
    Nanbeige:
      aliases: [Nanbeige]
      orgs: [Nanbeige]
      affiliations: [Nanbeige, BOSS Zhipin]
    Meitu:
      orgs: [MeituAI]
    IDEA:
      orgs: [IDEA-Research, IDEA-CCNL, IDEA-FinAI]
      affiliations: [International Digital Economy Academy]
    BIGAI:
      orgs: [bigai-ai, bigai-nlco]
      affiliations: [BIGAI, Beijing Institute for General Artificial Intelligence]
    Shanghai Innovation Institute:
      orgs: [OpenMOSS, sii-research, nex-agi]
    Peng Cheng Lab:
      orgs: [PCL-Platform]
      affiliations: [Peng Cheng Laboratory, Pengcheng Laboratory]
    Zhejiang Lab:
      orgs: [zhejianglab]
    Zhongguancun Academy:
      orgs: [ZGC-EmbodyAI]
      affiliations: [Zhongguancun Academy, Zhongguancun Institute of Artificial Intelligence]
    CAS:
      aliases: [ScienceOne, SpikingBrain, Zidong Taichu]
      orgs: [ScienceOne-AI, CASIA-IVA-Lab, CASIA-LMC-Lab]
      affiliations: [Wenge Technology]
    X Square Robot: {aliases: [WALL-OSS], orgs: [X-Square-Robot]}
    ACE Robotics: {authors: [Kairos Team], orgs: [kairos-agi]}
    Galaxea: {orgs: [OpenGalaxea]}
    GigaAI: {aliases: [GigaBrain, GigaWorld], orgs: [open-gigaai]}
    Dexmal: {aliases: [Dexbotic], orgs: [Dexmal]}
    Spirit AI: {orgs: [Spirit-AI-Team]}
    RobotEra: {orgs: [roboterax]}
    BeingBeyond: {orgs: [BeingBeyond]}
    X-Humanoid: {orgs: [Open-X-Humanoid], affiliations: [Beijing Innovation Center of Humanoid Robotics]}
    Astribot: {orgs: [Astribot]}
    Moore Threads: {orgs: [MooreThreads]}
    MemTensor: {orgs: [MemTensor]}
    HiDream: {aliases: [HiDream], orgs: [HiDream-ai]}
    Sand AI: {orgs: [SandAI-org]}
    VAST: {aliases: [TripoSG], orgs: [VAST-AI-Research], affiliations: [VAST AI]}
    Soul App: {aliases: [SoulX], orgs: [Soul-AILab]}
    Ubiquant: {aliases: [IQuest], orgs: [IQuestLab, UbiquantAI]}
    Megvii: {orgs: [megvii-research]}
    Hikvision: {orgs: [hikvision-research]}
    DeepGlint: {orgs: [deepglint]}
    DP Technology: {orgs: [dptech-corp]}
    Manycore: {orgs: [manycore-research], affiliations: [Manycore Tech]}
    Insta360: {orgs: [Insta360-Research-Team]}
    Du Xiaoman: {orgs: [Duxiaoman-DI]}
    Beike: {orgs: [LianjiaTech], affiliations: [KE Holdings]}
    TAL: {orgs: [tal-tech], affiliations: [TAL Education]}
    Giant Network: {orgs: [GiantAILab]}
    Trip.com: {orgs: [ctripcorp], affiliations: [Trip.com, Ctrip]}
    Pinduoduo: {affiliations: [Pinduoduo, PDD Holdings]}
    Ping An: {affiliations: [Ping An Technology, Ping An Insurance]}
    Kingsoft: {affiliations: [Kingsoft]}
    iQIYI: {orgs: [iqiyi]}

sources:
  # Regulators. On a `docket: true` board, a new or changed consultation sends an alert.
  cac:
    kind: cac
    boards:
      - {url: "https://www.cac.gov.cn/hdfw/wxan/A093802index_1.htm", docket: true}   # 网信@你: consultations
      - https://www.cac.gov.cn/wxzw/wxfb/A093702index_1.htm            # 网信发布: releases, and each deep-synthesis batch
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
    browser: true   # a script draws its drafts; without the extra `browser`, only their rows are watched
    boards:
      - {url: "https://www.tc260.org.cn/tc260-webapp/api/projectOpinion/list", docket: true}   # draft standards
      - {url: "https://www.tc260.org.cn/tc260/tzgg/list.shtml", docket: true}   # 通知公告: notices and draft guides
      - https://www.tc260.org.cn/tc260/xwdt1/list.shtml   # 新闻动态: news, where major documents also appear
      - https://www.tc260.org.cn/tc260/sjzn/list.shtml    # 实践指南: practice guides
  miit:   # most of its consultations are not about AI, so only those with a keyword go on the docket
    kind: miit
    boards:
      - {url: "https://www.miit.gov.cn/gzcy/yjzj/index.html", docket: keywords}   # 意见征集: consultations
      - https://www.miit.gov.cn/zwgk/zcwj/wjfb/tz/index.html    # 通知: notices
      - https://www.miit.gov.cn/zwgk/wjgs/index.html            # 文件公示: public display
      - https://www.miit.gov.cn/jgsj/kjs/wjfb/index.html        # 科技司: the science department, which handles AI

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
  # phone: {kind: telegram}   # links that you send to your bot; needs the `telegram` section

  rivals:
    kind: feed
    category: rivals
    urls:
      - https://chinai.substack.com/feed
      - https://www.geopolitechs.org/feed
      - https://aisafetychina.substack.com/feed
      - https://www.chinatalk.media/feed
      - https://www.recodechinaai.com/feed
