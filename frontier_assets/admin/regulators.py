"""The regulators that `frontier add` knows by name. Their addresses come from public records, and were never tried."""

from msgspec import Struct

from frontier_assets.settings.base import folded


class Regulator(Struct, frozen=True):
    name: str
    about: str
    consultations: tuple[str, ...] = ()  # boards whose consultations may alert
    boards: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


REGULATORS = (
    Regulator(
        "state_council",
        "State Council 国务院: its own documents, its ministries', and the latest policy",
        boards=(
            "https://sousuo.www.gov.cn/search-gov/data?t=zhengcelibrary_gw",
            "https://sousuo.www.gov.cn/search-gov/data?t=zhengcelibrary_bm",
            "https://www.gov.cn/zhengce/zuixin/ZUIXINZHENGCE.json",
        ),
        aliases=("statecouncil", "gov", "govcn", "gov.cn", "国务院"),
    ),
    Regulator(
        "npc",
        "National People's Congress 全国人大: draft laws, open and closed",
        consultations=("http://www.npc.gov.cn/flcaw/flca-list?flag=0&type=0",),  # it refuses TLS
        boards=("http://www.npc.gov.cn/flcaw/flca-list?flag=1&type=0",),
        aliases=("全国人大", "人大"),
    ),
    Regulator(
        "moj",
        "Ministry of Justice 司法部: consultations on laws and regulations",
        consultations=("https://www.moj.gov.cn/pub/sfbgw/lfyjzj/lflfyjzj/",),
        aliases=("justice", "司法部"),
    ),
    Regulator(
        "ndrc",
        "NDRC 国家发展改革委: consultations, notices, announcements, normative documents and orders",
        consultations=("https://www.ndrc.gov.cn/hdjl/yjzq/",),
        boards=tuple(f"https://www.ndrc.gov.cn/xxgk/zcfb/{one}/index.html" for one in ("tz", "gg", "ghxwj", "fzggwl")),
        aliases=("国家发展改革委", "发改委"),
    ),
    Regulator(
        "nda",
        "National Data Administration 国家数据局: notices and policy",
        consultations=("https://www.nda.gov.cn/sjj/zwgk/tzgg/list/index_pc_1.html",),
        boards=("https://www.nda.gov.cn/sjj/zwgk/zcfb/list/index_pc_1.html",),
        aliases=("data", "data_administration", "国家数据局", "数据局"),
    ),
    Regulator(
        "most",
        "Ministry of Science and Technology 科技部: notices and normative documents",
        consultations=("https://www.most.gov.cn/tztg/",),
        boards=("https://www.most.gov.cn/xxgk/xinxifenlei/fdzdgknr/fgzc/gfxwj/",),
        aliases=("科技部",),
    ),
    Regulator(
        "samr",
        "Market regulator 市场监管总局: consultations",
        consultations=("https://www.samr.gov.cn/hd/zjdc/",),
        aliases=("市场监管总局",),
    ),
    Regulator(
        "mofcom",
        "Ministry of Commerce 商务部: policy releases",
        boards=("https://www.mofcom.gov.cn/zwgk/zcfb/",),
        aliases=("商务部",),
    ),
    Regulator(
        "export_controls",
        "Ministry of Commerce 出口管制: export control news",
        boards=("http://exportcontrol.mofcom.gov.cn/edi_ecms_web_front/front/column/getColumnList?columnID=1",),
        aliases=("exportcontrol", "出口管制"),
    ),
    Regulator(
        "beijing",
        "Beijing 北京市: documents of the city and its general office",
        boards=tuple(f"https://www.beijing.gov.cn/zhengce/zfwj/zfwj2016/{one}/" for one in ("szfwj", "bgtwj")),
        aliases=("北京",),
    ),
    Regulator(
        "shanghai",
        "Shanghai 上海市: the city's documents",
        boards=("https://www.shanghai.gov.cn/nw11407/", "https://www.shanghai.gov.cn/nw11408/"),
        aliases=("上海",),
    ),
)


def regulator_named(name: str) -> Regulator | None:
    wanted = folded(name).replace("-", "_").replace(" ", "_")
    return next((one for one in REGULATORS if wanted in (one.name, *one.aliases)), None)
