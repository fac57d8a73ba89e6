# Chinese words and their English, for labels and for the language model. The config's `glossary` adds to this.
# The longest word wins. An empty rendering hides a word, and with it the shorter words inside it.

issuers:
  国家互联网信息办公室: CAC
  国家网信办: CAC
  中央网信办: CAC
  中央网络安全和信息化委员会办公室: CAC
  中央网络安全和信息化委员会: Central Cyberspace Affairs Commission
  网信部门: cyberspace authorities
  省网信办: provincial cyberspace office
  市网信办: municipal cyberspace office
  省委网信办: provincial cyberspace office
  市委网信办: municipal cyberspace office
  通信管理局: communications administration
  中国网络空间安全协会: Cyber Security Association of China
  习近平: Xi Jinping
  中共中央政治局: Politburo
  国务院新闻办: State Council Information Office
  全国网络安全标准化技术委员会: TC260
  全国信息安全标准化技术委员会: TC260
  全国网安标委: TC260
  网安标委: TC260
  信安标委: TC260
  工业和信息化部: MIIT
  工信部: MIIT
  中共中央: CPC Central Committee
  国务院: State Council
  国务院国资委: SASAC
  全国人民代表大会常务委员会: NPC Standing Committee
  全国人大常委会: NPC Standing Committee
  最高人民法院: Supreme People's Court
  最高人民检察院: Supreme People's Procuratorate
  国家发展和改革委员会: NDRC
  国家发展改革委: NDRC
  国家发改委: NDRC
  国家数据局: National Data Administration
  国家市场监督管理总局: SAMR
  市场监管总局: SAMR
  国家标准化管理委员会: SAC
  国家标准委: SAC
  国家广播电视总局: NRTA
  广电总局: NRTA
  国家新闻出版署: NPPA
  国家知识产权局: CNIPA
  国家版权局: National Copyright Administration
  国家密码管理局: State Cryptography Administration
  国家能源局: National Energy Administration
  国家金融监督管理总局: NFRA
  金融监管总局: NFRA
  中国人民银行: PBOC
  中国证监会: CSRC
  国家卫生健康委: National Health Commission
  科学技术部: MOST
  科技部: MOST
  公安部: Ministry of Public Security
  国家安全部: Ministry of State Security
  教育部: Ministry of Education
  商务部: Ministry of Commerce
  财政部: Ministry of Finance
  司法部: Ministry of Justice
  民政部: Ministry of Civil Affairs
  外交部: Ministry of Foreign Affairs
  交通运输部: Ministry of Transport
  文化和旅游部: Ministry of Culture and Tourism
  中国信息通信研究院: CAICT
  中国信通院: CAICT

# A label takes the first of these that the title has.
kinds:
  答记者问: press Q&A
  专家解读: expert commentary
  一图读懂: infographic
  图解: infographic
  解读: explainer
  问答: Q&A
  发布会: press conference
  强制性国家标准: mandatory national standard
  推荐性国家标准: recommended national standard
  国家标准: national standard
  行业标准: industry standard
  团体标准: association standard
  指导性技术文件: guiding technical document
  实践指南: practice guide
  技术文件: technical document
  法》: law
  法（: law
  条例: regulations
  暂行办法: interim measures
  办法: measures
  暂行规定: interim provisions
  规定: provisions
  实施细则: implementing rules
  规则: rules
  指导意见: guiding opinions
  实施意见: implementing opinions
  的意见》: opinions
  行动计划: action plan
  行动方案: action plan
  实施方案: implementation plan
  工作方案: work plan
  工作计划: work plan
  规划: plan
  白皮书: white paper
  框架: framework
  指南: guidelines
  指引: guidance
  规范条件: industry conditions
  规范》: specification
  倡议: initiative
  清单: list
  目录: catalogue
  名单: list
  报告: report
  决定: decision
  令第: order
  风险提示: risk warning
  通报: circular
  通告: public notice
  公告: announcement
  公示: public posting
  通知: notice
  # These end in 法 and are not laws.
  方法: ""
  做法: ""
  执法: ""
  违法: ""
  立法: ""
  司法: ""
  合法: ""
  非法: ""
  普法: ""
  用法: ""
  手法: ""
  想法: ""
  看法: ""
  说法: ""
  玩法: ""

# What the notice does. A label takes the first of these that the title has.
actions:
  再次公开征求: open for comment again
  报批意见: comment before approval
  计划项目意见: comment on the work plan
  征求意见稿: draft for comment
  公开征求: open for comment
  征求意见: open for comment
  报批稿: draft for approval
  草案: draft
  废止: repeal
  修改: amendment
  修订: revision
  制修订: ""
  试行: trial version
  建议稿: proposed draft
  专项行动: campaign
  专项整治: campaign
  典型案例: example cases
  查处: enforcement
  处罚: enforcement
  约谈: enforcement
  下架: enforcement
  立项: project approved
  成立: founded
  参编单位: call for drafters
  换届: new committee term
  征集: call for submissions
  揭榜挂帅: open challenge
  申报: call for applications
  试点: pilot
  下达: work assigned
  召开: meeting
  出席: meeting
  会见: meeting
  座谈会: meeting
  集体学习: study session
  开幕: meeting
  印发: issued
  发布: published

topics:
  人工智能: AI
  AI: AI
  人工智能+: AI Plus
  生成式人工智能: generative AI
  生成式AI: generative AI
  生成式: generative AI
  通用人工智能: general AI
  人工智能安全: AI safety
  人工智能治理: AI governance
  生成合成内容: AI-generated content
  人工智能生成合成内容: AI-generated content
  AIGC: AI-generated content
  大模型: large models
  大语言模型: large language models
  基础模型: foundation models
  智能体: AI agents
  具身智能: embodied AI
  拟人化: human-like interaction
  数字人: digital humans
  数字虚拟人: digital humans
  深度合成: deep synthesis
  深度伪造: deepfakes
  换脸: face swapping
  深度学习: deep learning
  机器学习: machine learning
  算法: algorithms
  算法推荐: algorithmic recommendation
  内容标识: content labelling
  标识: labelling
  水印: watermarking
  备案: filing
  登记: registration
  训练数据: training data
  语料: corpora
  数据集: datasets
  数据标注: data annotation
  开源: open source
  算力: computing power
  智算: AI computing
  数据中心: data centres
  芯片: chips
  半导体: semiconductors
  集成电路: integrated circuits
  云计算: cloud computing
  桌面云: cloud desktops
  量子: quantum technology
  区块链: blockchain
  脑机接口: brain-computer interfaces
  机器人: robots
  人形机器人: humanoid robots
  自动驾驶: autonomous driving
  智能网联汽车: connected vehicles
  车联网: connected vehicles
  汽车: vehicles
  座舱: vehicle cabins
  无人机: drones
  智能终端: smart devices
  联网设备: connected devices
  物联网: internet of things
  工业互联网: industrial internet
  智能制造: smart manufacturing
  智能工厂: smart factories
  制造业: manufacturing
  数字化转型: digital transformation
  数字经济: digital economy
  中小企业: small and medium firms
  人脸识别: facial recognition
  生物特征: biometrics
  个人信息: personal information
  个人信息保护: personal information protection
  敏感个人信息: sensitive personal information
  个人信息出境: export of personal information
  数据出境: cross-border data
  数据跨境: cross-border data
  数据安全: data security
  数据处理: data processing
  重要数据: important data
  公共数据: public data
  数据要素: data as a factor of production
  网络安全: cybersecurity
  网络安全审查: cybersecurity review
  网络安全事件: cybersecurity incidents
  信息安全: information security
  关键信息基础设施: critical information infrastructure
  密码: cryptography
  标识密码: identity-based cryptography
  密码算法: cryptographic algorithms
  商用密码: commercial cryptography
  漏洞: vulnerabilities
  渗透测试: penetration testing
  供应链: supply chains
  身份认证: identity authentication
  认证: certification
  标准合同: standard contract
  合规审计: compliance audits
  风险评估: risk assessment
  安全评估: security assessment
  评测: evaluation
  成熟度: maturity
  分类分级: classification and grading
  应急: emergency response
  伦理: ethics
  伦理审查: ethics review
  未成年人: minors
  网络暴力: online abuse
  谣言: rumours
  虚假信息: false information
  诈骗: fraud
  清朗: Qinglang
  互联网信息服务: internet information services
  信息内容: online content
  应用程序: apps
  App: apps
  平台: platforms
  直播: live streaming
  自媒体: self-media
  不正当竞争: unfair competition
  反垄断: antitrust
  短视频: short video
  电商: e-commerce
  网络交易: online trade
  募捐: fundraising
  行政执法: administrative enforcement
  知识产权: intellectual property
  著作权: copyright
  版权: copyright
  出口管制: export controls
  限制出口: export controls
  国际合作: international cooperation
  全球治理: global governance
  联合国: United Nations
  世界互联网大会: World Internet Conference
  世界人工智能大会: World AI Conference
  标准体系: standards system
  标准化体系: standards system
  十四五: 14th Five-Year Plan
  十五五: 15th Five-Year Plan
  政务: government services
  金融: finance
  医疗: health care
  教育: education
  气象: weather services
  电信: telecommunications
  通信: communications
  无线电: radio
  卫星: satellites
  5G: 5G
  6G: 6G
  软件: software
  能源: energy
  绿色低碳: green industry
  # Series titles, which say little about one standard's subject.
  网络安全技术: ""
  网络安全标准: ""
  信息安全技术: ""
  数据安全技术: ""

# For the language model only.
terms:
  应当: shall
  可以: may
  不得: shall not
  必须: must
  鼓励: encourage
  依法: in accordance with the law
  征求意见稿: draft for comment
  提供者: provider
  使用者: user
  个人信息处理者: personal information handler
  数据处理者: data handler
  主管部门: competent authority
  有关部门: relevant authorities
  单独同意: separate consent
  显式标识: explicit label
  隐式标识: implicit label
  舆论属性: public opinion attributes
  社会动员能力: capacity for social mobilisation
  社会主义核心价值观: core socialist values
  包容审慎: inclusive and prudent
  主体责任: primary responsibility
  责令: order
  限期改正: correct within a time limit
  情节严重: serious circumstances
  罚款: fine
  工作日: working days
  施行: take effect
  境内: within mainland China
  境外: outside mainland China
