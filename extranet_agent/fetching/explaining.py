"""The libraries' errors, put into words that name the real cause."""

import socket
import ssl

import httpx

from extranet_agent.fetching.errors import TimedOut, UnknownIssuer, Unreachable
from shared.messages import Message

# OpenSSL's X509_V_ERR numbers.
_OUT_OF_DATE, _ISSUER_MISSING, _TOO_WEAK, _OTHER_NAME = (9, 10), (2, 20, 21), (66, 67, 68), (62, 64)
_OUTDATED = ("UNSUPPORTED_PROTOCOL", "PROTOCOL_VERSION", "HANDSHAKE_FAILURE", "TOO_SMALL", "WRONG_SIGNATURE_TYPE")


def explain(host: str, error: Exception, *, proxied: bool) -> Unreachable:
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and len(causes) < 8:
        causes.append(cause)
    if isinstance(error, httpx.TimeoutException):
        return TimedOut(
            Message(
                f"{host} did not answer in time. If it is always slow, raise timeout_seconds under [fetching].",
                f"{host} 未在时限内响应。如果它一向很慢，请调大 [fetching] 的 timeout_seconds。",
            )
        )
    tls_error = next((cause for cause in causes if isinstance(cause, ssl.SSLError)), None)
    if tls_error and isinstance(error, httpx.ConnectError):
        return _explain_tls(host, tls_error)
    if proxied and isinstance(error, httpx.ProxyError | httpx.ConnectError):
        message = Message(
            f"{host} could not be reached through the proxy. Check the proxy's address and password.",
            f"无法通过代理访问 {host}。请检查代理的地址和密码。",
        )
    elif any(isinstance(cause, socket.gaierror) for cause in causes):
        message = Message(
            f"The name {host} could not be found. Check the address and the network.",
            f"无法解析域名 {host}。请检查地址和网络。",
        )
    elif any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        message = Message(
            f"Could not connect to {host}: it refused. The site may be down, or the port or https:// may be wrong.",
            f"无法连接 {host}：对方拒绝连接。网站可能已停机，也可能是端口或 https:// 有误。",
        )
    elif any(isinstance(cause, ConnectionResetError) for cause in causes):
        message = Message(
            f"{host}, or a firewall on the way, cut the connection. Try later.",
            f"{host} 或途中的防火墙切断了连接。请稍后再试。",
        )
    elif isinstance(error, httpx.ConnectError):
        message = Message(
            f"Could not connect to {host}. Check the address and the network.", f"无法连接 {host}。请检查地址和网络。"
        )
    else:
        message = Message(
            f"The reply from {host} was broken or cut short. Try later.", f"{host} 的响应有误或不完整。请稍后再试。"
        )
    return Unreachable(message)


def _explain_tls(host: str, error: ssl.SSLError) -> Unreachable:
    code, reason = getattr(error, "verify_code", None), getattr(error, "reason", None) or ""
    if code in _OUT_OF_DATE:
        message = Message(
            f"The certificate of {host} has expired, or is not valid yet. Check this machine's clock; "
            "if that is right, only the site can mend it.",
            f"{host} 的证书已过期或尚未生效。请检查本机时钟；若时钟无误，只能由网站方更换证书。",
        )
    elif code in _OTHER_NAME:
        message = Message(
            f"The certificate of {host} is for another name. Check the address, with and without www.",
            f"{host} 的证书属于其他域名。请检查地址，试试加上或去掉 www。",
        )
    elif code in _TOO_WEAK or any(sign in reason for sign in _OUTDATED):
        message = Message(
            f"{host} offers only a form of TLS that browsers have given up. "
            "To accept it, add the host to legacy_tls_hosts under [fetching].",
            f"{host} 只提供浏览器已弃用的 TLS。如要接受，请将该主机加入 [fetching] 的 legacy_tls_hosts。",
        )
    elif code:
        message = Message(
            f"The certificate of {host} comes from no authority that is trusted here. "
            "If you trust that authority, add its certificate file to ca_files under [fetching].",
            f"{host} 的证书并非由本机信任的机构颁发。如果信任该机构，请将其证书文件加入 [fetching] 的 ca_files。",
        )
    else:
        message = Message(
            f"{host} answered, but did not complete the TLS handshake. It may serve only http://, or be overloaded.",
            f"{host} 有响应，但未完成 TLS 握手。它可能只提供 http://，或负载过高。",
        )
    return UnknownIssuer(message) if code in _ISSUER_MISSING else Unreachable(message)
