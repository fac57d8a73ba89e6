"""The numbers that CAC gives to filings, and a quick test for text that lists them."""

import re

ALGORITHM_NUMBER = re.compile(r"网信算备(?P<district>\d{6})\d{7}(?P<kind>\d\d)\d{5,8}号?")
# Beijing-WenXinYiYan-20230821. Later ones end in a serial number, which follows an S in a registration.
GENERATIVE_NUMBER = re.compile(r"(?P<place>[A-Za-z][^-]*)-(?:.*-)?20\d{6}(?P<registered>[Ss])?\d{0,5}")

# Each branch opens with a plain character, which lets `re` skip to the places where one occurs.
_SIGNS = re.compile(
    r"网信算备\d|备案编?号\||登记编?号\||上线编?号\||\|(?:备案|登记|上线)编?号|序号属地|-20\d{6}S?\d{0,5}\|"
)
_LIST_NAME = re.compile("(?:算法|合成|生成式|模型).*(?:备案|登记|注销)(?:编号)?(?:清单|名单|信息)(?!表|系统|填)")


def is_filing_list(text: str, name: str = "") -> bool:
    """Whether a page or file is worth searching for a table of filings. Its name speaks for one that has no text."""
    return bool(_LIST_NAME.search(name) or _SIGNS.search("".join(text.split())))
