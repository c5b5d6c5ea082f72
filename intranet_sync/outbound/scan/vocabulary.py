"""The words of classification markings, as regular expressions over simplified text."""

import re


def spaced(words: str) -> str:
    """Any of the Chinese words, with spaces or punctuation allowed between their characters."""
    return "(?:{})".format("|".join(r"[\W_]{0,4}".join(word) for word in sorted(words.split(), key=len, reverse=True)))


def closed(phrases: str) -> str:
    """English phrases as they read with nothing between their letters."""
    return re.sub(r" \?|[ -]|\\b", "", phrases)


GRADES = (
    "绝密 机密 秘密 国家秘密 国家机密 国家绝密 最高机密 高度机密 极机密 绝对机密 极密 工作秘密 商业秘密 商业机密 "
    "商业绝密 "
    "企业秘密 企业机密 公司秘密 公司机密 核心机密 核心秘密 技术秘密 经营秘密 警务工作秘密 警务秘密 审判秘密 "
    "检察工作秘密 军事秘密 军事机密 "
    "核心商密 普通商密 重要商密 一般商密 核心商业秘密 普通商业秘密 商密 密件 涉密 保密 内部"
)
GRADE = spaced(GRADES)
GRADE_ONLY = "(?:{})".format("|".join(sorted(GRADES.split(), key=len, reverse=True)))
PAPERS = "(?:文件|资料|材料|文档|信息|事项|文稿|邮件|数据|刊物|载体|件)"
TERM = (
    r"(?:[\d一二两三四五六七八九十半]{1,3}\s*(?:年|个月|月|天|日)|长\s*期|永\s*久|(?:启\s*用|公布|发布|公开|解密"
    r"|实施|考试结束|开考|开标)\s*[之]?前)"
)
LABEL = (
    r"(?:(?<![加精紧周严亲解])密[\W_]{0,6}级(?:[和及与/]保密期限|标[识志])?|(?:保密|涉密|秘密|机密|敏感|安全|商密)"
    r"(?:等级|级别|程度|类别|属性)"
    r"|(?<![加精紧周严亲解保秘机])密等(?=\s*:)|(?:文件|文档|资料|信息|数据)(?:等级|级别|分级|性质|属性))"
)
UNGRADED = r"(?:公开|非密|非涉密|不涉密|无|一般|普通|普件|主动公开|外部|对外|可公开|否|none|n/?a|public|unclassified)"

# What is said of how a document may be handled.
CAVEAT = (
    r"(?:注意保密|严格保密|(?:请?勿|不得|不要|不准|不可|严禁|禁止|切勿|不宜)(?:对外|向外|擅自)?(?:外传|外泄|外发)"
    r"|(?:请勿|不得|严禁|禁止|不宜)对外(?:公开|发布|传播|提供|披露|泄露|公布)|不对外(?:公开|发布)|阅后(?:即焚|销毁"
    r"|收回|退回)|会后(?:收回|退回|交回)"
    r"|(?:仅|只)?[限供][于]?(?:本?(?:公司|单位|系统|机关|集团))?内部(?:人员|员工)?(?:使用|传阅|参考|交流|阅读|查阅"
    r"|学习|讨论|掌握|传达|流通|资料)"
    r"|(?:仅|只)限(?:公司|单位)?内部|内部(?:资料|文件|材料|文档|刊物|传阅|掌握|发行|明电|参考|参阅|使用|讨论稿"
    r"|敏感|事项))"
)
# Alone on a line, or after a label, these are markings too.
_ALSO_ALONE = (
    r"(?:此件|本件|本文|此文)?(?:不予|暂不|不宜|不得|不|免予|依申请不)公开|内部(?:公开|交流|专用|限阅|信息)"
    r"|限制级?传阅|限阅"
)

EN_CERTAIN = (
    r"top secret|(?:strictly|highly|company|business|client|commercially) (?:private (?:and )?)?confidential"
    r"|(?:private|privileged|proprietary|personal|secret) (?:and )?confidential|confidential (?:and )?"
    r"(?:proprietary|privileged|private)"
    r"|(?:commercial|staff|legal|security) in confidence|(?:attorney|solicitor|lawyer) client privileged?"
    r"|attorney work product|legally privileged"
    r"|(?:for )?(?:internal|official|company|staff|employee) (?:(?:use|distribution|circulation|discussion|review"
    r"|reference|purposes) )?only"
    r"|(?:for )?internal (?:use|distribution|circulation)|controlled unclassified information"
    r"|sensitive but unclassified"
    r"|(?:official|law enforcement|commercially|business) sensitive|(?:for )?(?:your |uk |us )?eyes only|noforn|fouo"
    r"|not (?:for|to be) (?:(?:public|external|further|general|outside|onward) )?(?:release|use outside|distribut"
    r"(?:ion|ed)"
    r"|disclos(?:ure|ed)|publication|circulat(?:ion|ed))"
    r"|not for external use|do not (?:share|forward|copy|send) (?:outside|externally)|do not (?:distribute"
    r"|disclose|circulate|disseminate|share externally)|(?:limited|restricted) "
    r"(?:distribution|circulation)"
    r"|tlp (?:red|amber(?: strict)?)"
)
EN_GRADE = r"(?:nato |eu |company |highly |strictly )?(?:confidential|secret|restricted|internal|cui|trade secret)"
EN_LABEL = (
    r"(?:(?:security |data |information |document )?classification(?: level)?|(?:sensitivity|confidentiality)"
    r"(?: level| label)?|(?:security|protective) (?:level|marking|grade))"
)

MARKING = re.compile(
    rf"{CAVEAT}|{_ALSO_ALONE}|{GRADE_ONLY}(?:级)?{PAPERS}?|(?:{closed(EN_CERTAIN)})|{closed(EN_GRADE)}"
    rf"(?:information|document|material|data|memo)?"
)
"""Over a line's letters and digits alone, in lower case."""
DOUBTFUL = re.compile(
    r"敏感(?:信息|资料|文件|材料)?|受控(?:文件)?|内部(?:通知|通报|报告|纪要|会议纪要|讲话|简报|稿)|内参|内部版本?"
    r"|非公开(?:资料|文件|材料|信息)|nonpublic(?:information)?|protected[abc]"
    r"|依申请公开|(?:此件|本件)?不对外"
    r"|(?:请勿|不得|严禁|禁止)(?:转发|翻印|传播|扩散|上网)"
    r"|(?<!un)classified|proprietary(?:information)?|(?:highly)?sensitive|privileged|restrictedaccess|inconfidence"
    r"|embargoed"
    r"|private|tlpgreen|donot(?:forward|copy|share)|needtoknow"
)
"""The same, for what is as often no marking."""
FURNITURE = re.compile(
    rf"{TERM}|{LABEL}|{closed(EN_LABEL)}|保密期限|期限|[一二三四]级|a{{1,3}}级|级|特急|加急|急件|特提|平急|份号"
    rf"|编号|第|共|[页份号年月日]|附件|此件|本件|"
    r"请?(?:注意|妥善)保[存管]|仅供参考|免费交流|草[案稿]|初稿|征求意见稿|送审稿|讨论稿|版权所有|未经(?:许可|授权"
    r"|允许|批准)|(?:请勿|不得|严禁|禁止)(?:复制|复印|拍照|转载|带[走出离]|\w{0,8}?传[输递])|发至\w{1,5}?级|"
    r"本?(?:公司|单位|集团|机关)|information|unclassified|draft|final|page|copy|version|years?|only|and|of|no"
    r"|v(?=\d)|\d+|(?<![a-z])a{1,3}(?![a-z])"
)
"""What stands beside a marking on its line."""
