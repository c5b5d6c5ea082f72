"""The office's translation service."""

from shared.settings import Section, setting


class Translation(Section):
    section = "translation"

    url: str = setting(
        "",
        "The base address of an OpenAI-compatible service (llama.cpp, Ollama, vLLM), ending in /v1. "
        "Empty turns translation off.",
        "兼容 OpenAI 接口的服务（llama.cpp、Ollama、vLLM）的基础地址，以 /v1 结尾。留空表示不启用翻译。",
        pattern=r"^(https?://[^\s/@?#]+(/[^\s?#]*)?)?$",
    )
    model: str = setting("", "The model to ask for.", "所用模型的名称。")
    key_secret: str = setting(
        "",
        "The name of the secret that holds the service's key, if it needs one.",
        "保存该服务密钥的密钥名称（如需要）。",
    )
    timeout_seconds: float = setting(120, "How long one reply may take.", "每次应答的最长秒数。", gt=0, le=1800)
    wait_seconds: float = setting(
        20,
        "How long `agent gather` goes on translating once gathering is done. The rest is left for the next run.",
        "采集结束后，`agent gather` 继续翻译的最长秒数。其余的留待下次。",
        ge=0,
        le=86_400,
    )
