import pytest

from shared.text.gists import deadline_gist, news_gist, notice_gist, shortened


@pytest.mark.parametrize(
    ("title", "text", "gist"),
    [
        (
            "河湾港吞吐量创下历史新高",
            "河湾港吞吐量创下历史新高。\n河湾社河湾3月5日电（记者 李明）"
            "河湾港去年装卸集装箱九百万标箱。\n图为码头上正在作业的桥吊和货轮。",
            "河湾港去年装卸集装箱九百万标箱。",
        ),
        (
            "Rates held",
            "ALDER (Wire) - The U.S. bank held rates at 4.5 percent, Mr. Lee said. Prices rose less than feared.",
            "The U.S. bank held rates at 4.5 percent, Mr. Lee said. Prices rose less than feared.",
        ),
        ("表态", "局长说：“工程不会停。资金已经到位。”他没有回答", "局长说：“工程不会停。资金已经到位。”"),
        ("名单", "名单\n张三 李四", "张三 李四"),
        ("空", "", ""),
    ],
)
def test_news_gives_whole_sentences_without_title_dateline_or_caption(title, text, gist):
    assert news_gist(title, text) == gist


def test_a_notice_reaches_its_deadline_however_far_down():
    text = (
        "各区县教育局，各直属学校：\n为提高教学质量，根据《河湾市教育条例》，我局决定举办青年教师教学竞赛，现将有关事项通知如下：\n"
        + "".join(f"第{n}组的竞赛内容以现行课程标准为范围。\n" for n in range(100))
        + "（三）请各学校于3月20日前将报名表报送教研室。\n特此通知。"
    )
    assert (
        notice_gist("关于举办教学竞赛的通知", text)
        == "我局决定举办青年教师教学竞赛。请各学校于3月20日前将报名表报送教研室。"
    )
    assert "3月20日前" in notice_gist("通知", "各单位要认真组织，" * 60 + "于3月20日前报送。", room=100)


def test_a_cut_is_marked_and_spares_words():
    assert shortened("Negotiators reconvened yesterday afternoon", 28) == "Negotiators reconvened…"
    assert shortened("全国人民代表大会常务委员会今天举行会议", 28) == "全国人民代表大会常务委员会…"


def test_a_preamble_goes_only_where_a_sentence_is_left():
    aims = "为贯彻落实有关文件精神，进一步落实贷款政策，切实支持大众创业、万众创新。\n贴息资金由借款人先行支付。"
    assert notice_gist("通知", aims) == "贴息资金由借款人先行支付。"
    joined = "根据有关办法申报积分，并经公示无异议的人员可填报志愿。"
    assert notice_gist("指引", joined) == joined


@pytest.mark.parametrize("opening", ["经市养护工作领导小组会议研究", "为做好养护工作，经局务会审议通过，经市政府同意"])
def test_an_approval_alone_is_no_sentence(opening):
    text = f"{opening}，现将有关事项通知如下：\n养护资金由各区财政先行垫付。"
    assert notice_gist("通知", text) == "养护资金由各区财政先行垫付。"


def test_a_cut_keeps_a_deadline_that_opens_a_long_clause():
    before = "桥梁养护、道路照明、河道清淤、园林绿化、地下管网更新、老旧小区改造等六类项目，每个区县每类限报两项，"
    due = "3月20日前登录河湾市城市建设项目综合管理平台的年度项目储备与申报专栏并按照页面提示逐项填报信息"
    after = "，并上传经主要负责人签字且加盖单位公章的项目申报书和上一年度的财务审计报告扫描件。"
    assert notice_gist("通知", before + due + after, room=60).startswith(before + due)


def test_a_preamble_is_not_cut_inside_brackets():
    text = "根据《养护意见》（河政发〔2024〕5号，以下简称《意见》）精神，我局决定调整步行桥的养护标准。"
    assert notice_gist("通知", text) == "我局决定调整步行桥的养护标准。"


RULES = (
    "第一条 为了规范渡口管理，制定本办法。\n第二条 本办法所称渡船，包括：\n"
    "（一）客渡船；\n（二）申请人自备并经海事部门检验的其他船舶。\n"
)


@pytest.mark.parametrize(
    ("text", "gist"),
    [
        (
            RULES
            + "第三条 渡船开航以前应当办理登记。\n"
            + "渡口的标志牌按统一式样制作。\n" * 900
            + "第九十条 本办法自5月1日起施行。",
            "渡船开航以前应当办理登记。渡口的标志牌按统一式样制作。本办法自5月1日起施行。",
        ),
        (
            "我区启动暑期托管班招生。\n托管班设在各街道的文化站。\n6月3日9:00—6月7日17:00，家长登录平台（https://a.example/）填报志愿（见附件1）。",
            "我区启动暑期托管班招生。6月3日9:00—6月7日17:00，家长登录平台填报志愿。",
        ),
        (
            "因系统升级，本月的集中采购推迟执行。其他事项仍按《关于印发采购目录的通知》办理。",
            "因系统升级，本月的集中采购推迟执行。其他事项仍按《关于印发采购目录的通知》办理。",
        ),
        ("今年的课题申报已经开始，根据上级有关文件精神，现将有关事项通知如下：", "今年的课题申报已经开始。"),
        ("河湾市渡口管理办法\n附件下载 渡口管理办法.docx", ""),
    ],
    ids=["regulation", "period", "cited title", "announcement", "title and file"],
)
def test_a_notice_says_what_and_when_without_scraps(text, gist):
    assert notice_gist("河湾渡口管理办法", text, room=170) == gist


def test_a_deadline_is_told_in_its_own_sentence():
    text = "请于3月1日前缴纳考试费用。\n四级\t机考\t90分钟\n4.报名时间：1月8日到1月12日。"
    quoted = "四级 机考 90分钟 4.报名时间：1月8日到1月12日。"
    assert deadline_gist("通知", text, quoted) == "报名时间：1月8日到1月12日。"
    assert deadline_gist("通知", "详见附件。", "请于5月6日前报送名单。") == "请于5月6日前报送名单。"


def test_news_prefers_a_whole_sentence_to_a_cut_one():
    endless = "The council met " + "and talked at length " * 30 + "on Monday."
    assert (
        news_gist("Bridge", f"{endless} The bridge will reopen in May.", room=170) == "The bridge will reopen in May."
    )
