from selectolax.lexbor import LexborHTMLParser

from frontier_assets.delivery.blocks import Clause
from frontier_assets.docket.clauses import key_clauses
from frontier_assets.docket.content import Content, File
from frontier_assets.tiers.keywords import Keywords

KEYWORDS = Keywords(["人工智能", "算法", "AI"])
DRAFT = """第一条 为了促进人工智能发展，制定本办法。
第二条 国家鼓励算法创新。
第三条 下列服务应当登记：
（一）直播服务；
（二）人工智能陪伴服务。
第四条 食堂应当按时开放。
第五条 平台应当公示规则。平台不得利用算法抬价。
第六条 依照《算法推荐规定》办理。"""


def test_duties_come_first_with_their_articles_and_files():
    notice = Content(
        title="通知", body="现就《人工智能办法》征求意见。", files=(File(name="办法.docx", url="", text=DRAFT),)
    )
    assert key_clauses(notice.text, KEYWORDS) == (
        Clause("办法.docx · 第三条", "下列服务应当登记：…（二）人工智能陪伴服务。", "第三条"),
        Clause("办法.docx · 第五条", "平台不得利用算法抬价。", "第五条"),
        Clause("办法.docx · 第二条", "国家鼓励算法创新。", "第二条"),
    )


def test_a_long_sentence_is_cut_around_its_keyword():
    for filler in ("留存记录，", "留存记录"):
        [clause] = key_clauses(f"第一条 {filler * 200}审核算法，{filler * 200}。", KEYWORDS)
        assert "审核算法" in clause.text and len(clause.text) < 120
        assert clause.text[0] == clause.text[-1] == "…"
    assert key_clauses("第一条 食堂应当按时开放。", KEYWORDS) == ()


def test_the_real_draft_on_minors_leads_with_its_article_on_ai(samples):
    page = LexborHTMLParser((samples / "regulators/cac/detail_trimmed_consultation_inline_draft.html").read_bytes())
    first, *_ = key_clauses("\n".join(node.text() for node in page.css("p")), KEYWORDS)
    assert first.where == "第五条" and "未成年人模式" in first.text and "人工智能" in first.text
