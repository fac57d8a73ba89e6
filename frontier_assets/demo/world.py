"""Two days in a made-up world. No lab, paper, post or notice here is real."""

import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from frontier_assets.demo.arxiv import Arxiv, Paper
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator
from frontier_assets.demo.server import Response, Server
from frontier_assets.model import Json

FIRST_MORNING = datetime(2026, 10, 13, 6, 30, tzinfo=UTC)
SECOND_MORNING = FIRST_MORNING + timedelta(days=1)

ENACTED = "合成语音服务管理办法"

_SITES = ("cac.example", "miit.example", "news.example", "rival.example", "huggingface.co")
_AGENT_RULES = [
    "第一条　为了规范智能体服务，保护用户合法权益，制定本办法。",
    "第二条　利用人工智能技术向公众提供自主执行任务服务的，适用本办法。",
    "第三条　提供者可以在智能体代用户付款前取得用户确认。",
    "第四条　注册用户达到100万的提供者，应当办理算法备案。",
    "第五条　本办法自公布之日起施行。",
]
_VOICE_RULES = [
    "第一条　为了规范合成语音服务，防范冒用他人声音，制定本办法。",
    "第二条　利用人工智能技术向公众提供合成语音服务的，适用本办法。",
    "第三条　提供者应当在合成语音的开头加入提示音，并保存日志六个月。",
]
_MIIT_NOTICES = [
    (8, "关于开展工业节能监察工作的通知", "现组织开展本年度工业节能监察工作，请各地按期报送结果。"),
    (12, "关于征集人工智能赋能制造业典型案例的通知", "现面向各地征集人工智能在制造业中的典型应用案例。"),
]
_LANTERN = "北京提灯示例科技有限公司"
_FILINGS = [
    ("北京市", "Lantern-3", _LANTERN, "Beijing-Lantern3"),
    ("北京市", "提灯助手", _LANTERN, "Beijing-TiDengZhuShou"),
    ("北京市", "问津", "北京问津示例科技有限公司", "Beijing-WenJin"),
    ("上海市", "潮生", "上海潮生示例智能有限公司", "Shanghai-ChaoSheng"),
    ("上海市", "小舟", "上海小舟示例网络有限公司", "Shanghai-XiaoZhou"),
    ("浙江省", "青石", "杭州青石示例数据有限公司", "Zhejiang-QingShi"),
]
_SECOND_NEWS = [
    ("Lantern-3开源：百万上下文，推理成本降六成", "三种尺寸同时发布，可免费商用。"),
    ("智能体替你付款之前，该不该先问一声？", "征求意见稿第三条引发开发者讨论。"),
]


def _consultation(name: str, published: date, deadline: date, articles: list[str]) -> Notice:
    due = f"意见反馈截止时间为{deadline.year}年{deadline.month}月{deadline.day}日。"
    opening = f"我办起草了《{name}（征求意见稿）》，现向社会公开征求意见。"
    return Notice(
        f"国家互联网信息办公室关于《{name}（征求意见稿）》公开征求意见的通知", published, [opening, due, *articles]
    )


def _batch_of_filings() -> Notice:
    table = [["序号", "属地", "模型名称", "备案单位", "备案号", "备案时间"]]
    table += [[str(serial), *row, f"{stem}-20260901", "2026/9/18"] for serial, (*row, stem) in enumerate(_FILINGS, 1)]
    text = f"截至2026年9月30日，新增{len(_FILINGS)}款生成式人工智能服务完成备案，现予以公告。"
    return Notice("关于发布生成式人工智能服务已备案信息的公告", date(2026, 10, 13), [text], table)


def _enacted_rule() -> list[Notice]:
    """A draft, its final text and its Q&A."""
    articles = [*_VOICE_RULES, "第四条　本办法自2026年 月 日起施行。"]
    final = [
        "国家互联网信息办公室令",
        "第99号",
        f"《{ENACTED}》已经审议通过，现予公布，自2026年12月1日起施行。",
        *(text.replace("六个月", "一年") for text in _VOICE_RULES),
        "第四条　模仿特定个人的声音，应当取得其单独同意。",
        "第五条　本办法自2026年12月1日起施行。",
    ]
    answers = ["问：为什么要制定这部办法？", "答：冒用他人声音的诈骗时有发生，需要明确提供者的责任。"]
    return [
        _consultation(ENACTED, date(2026, 3, 2), date(2026, 4, 1), articles),
        Notice(ENACTED, date(2026, 8, 14), final),
        Notice(f"《{ENACTED}》答记者问", date(2026, 8, 14), answers),
    ]


class World:
    def __init__(self, server: Server, folder: Path) -> None:
        self._server, self._capture_file = server, folder / "capture.md"
        self._arxiv, self._cac, self._miit = Arxiv(server), Regulator(server), Regulator(server, "/miit/index.html")
        self._policy = Regulator(server, "/policy/index_1.htm")
        self._news: list[Post] = []
        self._rival: list[Post] = []

    @property
    def config(self) -> Json:
        mirrors = {f"https://{site}": self._server.origin for site in _SITES}
        lab = {"authors": ["Lantern Team"], "aliases": ["Lantern"], "orgs": ["lantern-lab"], "companies": [_LANTERN]}
        docket = {"url": f"https://cac.example{self._cac.board_path}", "docket": True}
        return {
            "data_dir": "data",
            "http": {"delay": 0, "retries": 0, "mirrors": mirrors | self._arxiv.mirrors},
            "keywords": ["人工智能", "算法", "大模型", "生成式", "智能体"],
            "arxiv": {"roster": {"Lantern Lab": lab}, "top": 3},
            "affiliations": {"enabled": False},
            "sources": {
                "cac": {"kind": "cac", "boards": [docket, f"https://cac.example{self._policy.board_path}"]},
                "miit": {"kind": "notices", "boards": [f"https://miit.example{self._miit.board_path}"]},
                "arxiv": {"kind": "arxiv"},
                "huggingface": {"kind": "huggingface", "orgs": ["lantern-lab"]},
                "news": {"kind": "feed", "url": "https://news.example/news.xml"},
                "captures": {"kind": "capture"},
                "rivals": {"kind": "feed", "url": "https://rival.example/rival.xml", "category": "rivals"},
            },
        }

    def first_day(self) -> None:
        data_rules = ["第一条　训练数据的来源应当如实记录。", "第二条　大模型提供者应当每年提交语料来源报告。"]
        self._cac.notices = [
            _consultation("大模型训练数据管理规定", date(2026, 9, 18), date(2026, 10, 18), data_rules),
            _consultation("智能体服务管理办法", date(2026, 10, 9), date(2026, 11, 8), _AGENT_RULES),
        ]
        self._policy.notices = _enacted_rule()
        self._miit.notices = [Notice(title, date(2026, 10, day), [text]) for day, title, text in _MIIT_NOTICES]
        self._news.append(Post("开源模型这一年：十个值得记住的时刻", "https://news.example/1", FIRST_MORNING))
        self._rival.append(Post("Who pays for China's compute?", "https://rival.example/p/compute", FIRST_MORNING))
        self._arxiv.announce(FIRST_MORNING.date(), [Paper("2610.90001", "Planning Agents That Know When to Stop")])
        self._publish(models={"Lantern-2-8B": FIRST_MORNING - timedelta(days=90)})

    def second_day(self) -> None:
        rules = self._cac.notices[1]
        rules.paragraphs = [text.replace("可以", "应当").replace("100万", "10万") for text in rules.paragraphs]
        self._cac.notices.append(_batch_of_filings())
        for number, (title, summary) in enumerate(_SECOND_NEWS, 2):
            self._news.append(Post(title, f"https://news.example/{number}", SECOND_MORNING, summary))
        self._rival.append(Post("Reading the draft rules on agents", "https://rival.example/p/agents", SECOND_MORNING))
        self._capture_file.write_text(
            "Lawyers on who is liable when an agent pays https://mp.weixin.qq.com/s/made-up-link\n", encoding="utf-8"
        )
        self._arxiv.announce(SECOND_MORNING.date(), _second_listing())
        self._publish(models=dict.fromkeys(("Lantern-3-8B", "Lantern-3-70B", "Lantern-3-70B-FP8"), SECOND_MORNING))
        self._server.routes[self._miit.board_path] = Response("Forbidden", 403)

    def _publish(self, models: dict[str, datetime]) -> None:
        self._cac.publish()
        self._policy.publish()
        self._miit.publish()
        listed = [
            {"id": f"lantern-lab/{name}", "sha": "1", "createdAt": made.isoformat(), "lastModified": made.isoformat()}
            for name, made in models.items()
        ]
        self._server.routes |= {
            "/news.xml": rss("示例科技", reversed(self._news)),
            "/rival.xml": rss("A Rival Letter", reversed(self._rival)),
            "/api/models": json.dumps(listed),
        }


def _second_listing() -> list[Paper]:
    report = (
        "We introduce Lantern-3, a family of MoE language models with a context of one million tokens. Trained with RL "
        "on verifiable tasks, the largest matches its predecessor at 40% of the inference cost. The weights are open."
    )
    others = {
        "Do Open Models Refuse Alike in Chinese and English?": "We test Lantern-2 and five other LLMs.",
        "Long-Context Agents Forget Their Instructions": "We study LLM agents over long-context tasks.",
        "Stable RL for MoE Language Models": "Routing drift makes RL unstable in an MoE; we correct for it.",
        "A Benchmark for Agents That Spend Money": "We release a benchmark for LLM agents with a budget.",
        "Sorting Seeds by Photograph": "A small vision model, compared with an LLM.",
        "Bounds for Sparse Regression": "We tighten a bound.",
    }
    return [
        Paper("2610.90100", "Lantern-3 Technical Report", report, authors=("Lantern Team",)),
        *(Paper(f"2610.{number}", *paper) for number, paper in enumerate(others.items(), 90101)),
    ]
