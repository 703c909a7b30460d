"""Why a connection could not be made, in words for the user."""

from ssl import SSLCertVerificationError

# The keys are OpenSSL's X509_V_ERR codes.
_FLAWS = {
    9: "is not valid yet",
    10: "has expired",
    62: "is for another host",
    64: "is for another host",
}


def explain(error: BaseException) -> str:
    if not isinstance(error, SSLCertVerificationError):
        return getattr(error, "strerror", None) or str(error)
    detail = f"certificate verify failed: {error.verify_message.rstrip('.')}"
    if flaw := _FLAWS.get(error.verify_code):
        return f"its certificate {flaw} ({detail})"
    advice = "SSL_CERT_FILE can name a file of authorities to trust"
    return f"its certificate is not trusted ({detail}); {advice}"
