"""The audit log's actions and outcomes in words. One that is not listed is shown as it is stored."""

from django import template

from shared.messages import Message
from shared.web.responses import said

register = template.Library()

_CHINESE = {
    "alerts": "办理快讯",
    "backup": "备份",
    "console-account": "账号",
    "console-invite": "生成账号链接",
    "console-sign-in": "登录",
    "epoch": "纪元",
    "export": "导出",
    "gather": "采集",
    "identity": "身份文件",
    "import": "导入",
    "init": "初始化",
    "key": "密钥",
    "lead-retry": "重试网页",
    "provider-disable": "停用搜索服务",
    "provider-enable": "启用搜索服务",
    "prune": "清理",
    "quarantine": "隔离区",
    "release": "外发",
    "release-download": "下载外发文件",
    "request": "内网请求",
    "retract": "撤回文章",
    "script-save": "保存脚本",
    "secret-remove": "删除密码",
    "secret-set": "保存密码",
    "settings": "设置",
    "source-add": "添加信息源",
    "source-edit": "修改信息源",
    "source-export": "下载信息源列表",
    "source-remove": "删除信息源",
    "stick-add": "登记 U 盘",
    "stick-remove": "取消登记 U 盘",
    "trust": "信任",
    "active": "已生效",
    "added": "已添加",
    "already": "此前已导入",
    "asked for": "已安排",
    "changed": "已修改",
    "deleted": "已销毁",
    "done": "完成",
    "enrolled": "已登记",
    "failed": "失败",
    "held": "已隔离",
    "imported": "已导入",
    "keys made": "已生成密钥",
    "logged": "已记录",
    "made": "已完成",
    "password set": "已设密码",
    "refused": "已拒绝",
    "released": "已放行",
    "removed": "已删除",
    "started": "已开始",
    "written": "已写入",
}


@register.filter
def action_in_words(stored: str) -> str:
    return said(Message(stored, _CHINESE.get(stored, stored)))
