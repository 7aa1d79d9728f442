/** Variables that name a file or a folder of certificates. */
export const CERTIFICATES = [
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NIX_SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
]

/** Whether a variable tells programs how to reach the network from here: a proxy, or the certificates to trust. */
export const isNetworkVariable = (name: string): boolean =>
  /^(?:https?|all|no)_proxy$/i.test(name) || CERTIFICATES.includes(name)
