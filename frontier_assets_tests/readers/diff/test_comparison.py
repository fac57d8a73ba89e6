import re
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.archive.diff_sections import sections
from frontier_assets.readers.diff.comparison import compare, summarise
from frontier_assets.readers.documents.read import read_document
from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import in_chinese
from frontier_assets_tests.readers.documents.files import RULE

A, B, C, D, E, F = (article.partition(" ")[2] for article in RULE)
TEXT = "\n".join(RULE)


def law(*articles):
    return "\n".join(f"第{in_chinese(number)}条 {text}" for number, text in enumerate(articles, 1))


def outline(old, new):
    return [(one.old, one.new, one.change) for one in compare(old, new)]


def marked(spans):
    return [span.text for span in spans if span.changed]


def test_a_changed_number_is_marked_whole():
    [difference] = compare(TEXT, TEXT.replace("30日", "35日"))
    assert (difference.heading, marked(difference.before), marked(difference.after)) == ("第四条", ["30"], ["35"])


def test_a_new_sentence_is_marked_from_its_start():
    [difference] = compare(law("违者处一万元罚款。"), law("违者处十万元罚款。情节严重的加倍处以罚款。"))
    assert marked(difference.after) == ["十", "情节严重的加倍处以罚款。"]


def test_an_insertion_renumbers_what_follows():
    assert outline(law(A, B, D), law(A, C, B, D.replace("30", "15"))) == [
        (None, "第二条", "added"),
        ("第二条", "第三条", "renumbered"),
        ("第三条", "第四条", "changed"),
    ]


def test_a_removal_is_shown_where_it_was():
    assert outline(law(A, B, C), law(A, C)) == [("第二条", None, "removed"), ("第三条", "第二条", "renumbered")]


def test_an_article_is_followed_when_it_moves_and_changes():
    assert ("第一条", "第四条", "changed") in outline(law(D, A, B, C), law(A, B, C, D.replace("30", "15")))


def test_merges_and_splits_name_every_article():
    apart, together = law(A, C, D), law(A, f"{C}\n{D}")
    assert outline(apart, together) == [("第二条", "第二条", "changed"), ("第三条", "第二条", "changed")]
    assert outline(together, apart) == [("第二条", "第二条", "changed"), ("第二条", "第三条", "changed")]


def test_a_merge_that_rewords_is_found_by_what_it_cites():
    old = law(A, B, "违反第一条的，没收违法所得并吊销执照。", "违反第二条的，依照有关法律的规定处罚。")
    new = law(A, B, "违反第一条、第二条的，依照有关法律的规定处罚。")
    assert outline(old, new) == [("第三条", "第三条", "changed"), ("第四条", "第三条", "changed")]


def test_a_standard_is_aligned_by_clause():
    old = f"5 要求\n5.1 数据\n5.1.1 {C}\n1.5倍以上的除外。\n5.1.2{D}\n附录A\nA.1 {E}"
    new = f"5 要求\n5.1 数据\n5.1.1 {C}\n2.5倍以上的除外。\n5.1.2 {B}\n5.1.3 {D}\n附录A\nA.1 {E}"
    assert outline(old, new) == [
        ("5.1.1", "5.1.1", "changed"),
        (None, "5.1.2", "added"),
        ("5.1.2", "5.1.3", "renumbered"),
    ]


def test_a_citation_at_the_start_of_a_line_opens_no_article():
    old = law(f"{A}\n第九条规定的情形除外。", B)
    assert outline(old, old.replace("除外", "从其规定")) == [("第一条", "第一条", "changed")]


def test_the_sequence_tells_a_wrapped_citation_from_an_article():
    old = f"第一条{A}\n第二条和解协议须符合本办法\n第九条要求的格式。\n第三条{B}"
    assert outline(old, old.replace("格式", "期限")) == [("第二条", "第二条", "changed")]


def test_a_translation_is_aligned_by_article():
    old = "Article 1: Providers shall file within 30 days.\nArticle 1 of the Law applies.\nArticle 2: Logs are kept."
    assert outline(old, old.replace("applies", "prevails")) == [("Article 1", "Article 1", "changed")]


def test_stock_phrases_do_not_make_two_articles_the_same():
    stock = "由省级以上人民政府网信部门依据职责责令限期改正，给予警告。"
    steady = [f"{offence}的，{stock}" for offence in ("未办备案", "拒绝检查", "泄露日志", "伪造报告", "隐瞒漏洞")]
    found = outline(law(f"诱导儿童打赏的，{stock}", *steady), law(*steady, f"擅自出境传输的，{stock}"))
    assert [change for *_, change in found if change != "renumbered"] == ["removed", "added"]


def test_paragraphs_are_compared_where_there_are_no_articles():
    assert outline(f"{A}\n{D}", f"{A}\n{D.replace('30', '15')}\n{E}") == [
        (None, None, "changed"),
        (None, None, "added"),
    ]


def test_line_breaks_beside_a_real_change_are_not_differences():
    [difference] = compare(f"{A}\n{B}\n{D}", f"{A[:20]}\n{A[20:]}{B}\n{D.replace('30', '15')}")
    assert marked(difference.after) == ["15"]


def test_markdown_and_run_in_articles_are_found():
    new = TEXT.replace("30", "15")
    assert outline(TEXT.replace("\n", ""), re.sub("(第.条)", r"**\1**", new)) == [("第四条", "第四条", "changed")]


def test_a_change_of_order_alone_is_visible():
    assert compare(TEXT, "\n".join([RULE[1], RULE[0], *RULE[2:]]))
    assert {change for *_, change in outline(f"{A}\n{B}\n{C}", f"{B}\n{C}\n{A}")} == {"added", "removed"}


@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.sampled_from(" \n\u3000\xa0\u200b"))))
def test_spacing_and_width_are_no_difference(insertions):
    respaced = TEXT.replace("30", "３０").replace("，", ",")
    for position, blank in insertions:
        respaced = respaced[:position] + blank + respaced[position:]
    assert compare(TEXT, respaced) == []


PIECES = st.lists(st.sampled_from(["第一条 ", "第二条", "5.1 ", "一、", "\n", " ", "甲", "乙。", "1", "²", "**", "# "]))


@given(PIECES.map("".join), PIECES.map("".join))
def test_whatever_differs_can_be_seen(old, new):
    differences = compare(old, new)
    assert bool(differences) == (canonical(old) != canonical(new))
    for one in differences:
        assert one.old != one.new or canonical("".join(marked(one.before) + marked(one.after)))


@given(st.integers(0, len(D) - 1), st.sampled_from("丙7Z"))
def test_any_changed_character_is_marked(position, character):
    [difference] = compare(law(A, D, E), law(A, D[:position] + character + D[position + 1 :], E))
    assert difference.heading == "第二条"
    assert character in "".join(marked(difference.after))


def test_the_cybersecurity_law_agrees_with_its_amending_decision(samples):
    old, new, decision = (
        read_document((samples / f"regulators/versions/cybersecurity_law_{name}.docx").read_bytes()).text
        for name in ("2016", "2025", "2025_amending_decision")
    )
    article = "第[一二三四五六七八九十]+条"
    added = set(re.findall(f"增加一条，作为({article})", decision))
    amended = set(re.findall(f"将({article})改为({article})", decision))
    for merged, into in re.findall(f"将(.+?)合并，作为({article})", decision):
        # An article that gave up one item, 第六十九条第一项, lives on by itself.
        amended |= {(whole, into) for whole in re.findall(f"({article})(?!第)", merged)}
    found = [one for one in compare(old, new) if one.heading]

    assert (len(added), len(amended)) == (4, 12)
    assert {one.new for one in found if one.change == "added"} == added
    assert not [one for one in found if one.change == "removed"]
    changed = {(one.old, one.new): one for one in found if one.change == "changed"}
    assert amended <= changed.keys()
    # The rest follow from the decision's last sentence: their citations were renumbered.
    for labels in changed.keys() - amended - {("第六十九条", "第七十条")}:
        assert re.fullmatch("[一二三四五六七八九十]+", "".join(marked(changed[labels].before + changed[labels].after)))


def test_a_merged_article_is_shown_once_and_what_it_took_over_is_not_marked():
    differences = compare(law(A, C, D), law(A, f"{C}\n{D.replace('30', '15')}"))
    [section] = sections(differences)
    assert (section.change, section.heading) == ("merged", "第二条 + 第三条 → 第二条")
    assert [marked(article.spans) for article in (*section.old, *section.new)] == [[], ["30"], ["15"]]
    assert summarise(differences) == "1 merged"


def test_an_article_that_keeps_one_sentence_and_loses_another_to_its_neighbour_is_split():
    scope, exempt = (
        "在境内向公众提供智能体服务以及对其实施监督管理，适用本办法。",
        "自然人因个人或者家庭事务使用智能体的，不适用本办法。",
    )
    abroad = "境外机构有下列情形之一的，参照执行：（一）面向境内用户开展营销；（二）分析评估境内用户的行为。"
    secrets = "涉及国家秘密的活动，依照保守国家秘密的法律、行政法规办理。"
    old = law(A, f"{scope}\n{abroad}\n{exempt}", B, C, secrets)
    new = law(
        A, f"{scope}\n在境外损害国家安全、公共利益或者公民合法权益的，依法追究法律责任。", B, C, f"{exempt}\n{secrets}"
    )
    assert {one[:2] for one in outline(old, new)} == {("第二条", "第二条"), ("第二条", "第五条"), ("第五条", "第五条")}


def test_a_table_is_compared_by_rows():
    def table(*names):
        rows = (f"{number} | {name}生成算法 | {name}科技有限公司" for number, name in enumerate(names, 1))
        return "\n".join(["一、备案清单如下。", "序号 | 算法名称 | 主体名称", *rows])

    old = table("北辰", "南山", "西岭")
    new = table("北辰", "东湖", "南山", "西岭").replace("北辰科技有限公司", "北辰科技有限公司 | 已注销")
    assert outline(old, new) == [
        ("1", "1", "changed"),
        (None, "2", "added"),
        ("2", "3", "renumbered"),
        ("3", "4", "renumbered"),
    ]


def test_a_row_is_known_by_its_number_when_all_else_changes():
    old = "北辰生成算法 | 北辰科技 | 备110108001号\n南山推送算法 | 南山网络 | 备440305002号"
    new = "南山推送算法 | 南山网络 | 备440305002号\n星河对话模型 | 银汉智能集团 | 备110108001号"
    assert outline(old, new) == [(None, None, "changed")]


def test_two_long_unrelated_lines_are_marked_whole():
    old, new = ("".join(Random(seed).choices("数据算法模型服务安全管理提供", k=30_000)) for seed in (1, 2))
    [difference] = compare(old, new)
    assert (marked(difference.before), marked(difference.after)) == ([old], [new])
