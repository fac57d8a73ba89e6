"""China's provinces, by the first two digits of a district's code in GB/T 2260."""

import re
from typing import NamedTuple


class Province(NamedTuple):
    name: str
    english: str

    @property
    def short_name(self) -> str:
        return re.sub("省|市|特别行政区|(?:壮族|回族|维吾尔)?自治区", "", self.name)


_TABLE = """
    11 北京市 Beijing, 12 天津市 Tianjin, 13 河北省 Hebei, 14 山西省 Shanxi, 15 内蒙古自治区 Inner Mongolia,
    21 辽宁省 Liaoning, 22 吉林省 Jilin, 23 黑龙江省 Heilongjiang, 31 上海市 Shanghai, 32 江苏省 Jiangsu,
    33 浙江省 Zhejiang, 34 安徽省 Anhui, 35 福建省 Fujian, 36 江西省 Jiangxi, 37 山东省 Shandong, 41 河南省 Henan,
    42 湖北省 Hubei, 43 湖南省 Hunan, 44 广东省 Guangdong, 45 广西壮族自治区 Guangxi, 46 海南省 Hainan,
    50 重庆市 Chongqing, 51 四川省 Sichuan, 52 贵州省 Guizhou, 53 云南省 Yunnan, 54 西藏自治区 Tibet,
    61 陕西省 Shaanxi, 62 甘肃省 Gansu, 63 青海省 Qinghai, 64 宁夏回族自治区 Ningxia, 65 新疆维吾尔自治区 Xinjiang,
    71 台湾省 Taiwan, 81 香港特别行政区 Hong Kong, 82 澳门特别行政区 Macao"""
PROVINCES = {code: Province(*names) for code, *names in re.findall(r"(\d\d) (\S+) ([A-Za-z ]+)", _TABLE)}
