import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const KEY = 'ETHERSCANKEY123456';
export const NODE_KEY = 'node-key-abcdef123456';

export const address = (number) => `0x${number.toString(16).padStart(40, 'a')}`;
const word = (hex) => hex.replace('0x', '').padStart(64, '0');

/** Runtime code that delegates every call to the address that `target` leaves on the stack. */
const forwardingTo = (target) => `${target}365f5f375f5f365f845af43d5f5f3e3d5ff3`;
export const CODE = {
  selfdestructs: '33ff',
  clone: (to) => `363d3d373d3d3d363d73${to.slice(2)}5af43d82803e903d91602b57fd5bf3`,
  delegation: (to) => `ef0100${to.slice(2)}`,
  slot: forwardingTo('600754'),
  beacon: forwardingTo('635c60da1b60e01b5f5260205f60045f6007545afa505f51'),
  diamond: forwardingTo('5f3560e01c5f5260405f2054'),
};

const notOk = (result) => ({ body: { status: '0', message: 'NOTOK', result } });
export const REPLIES = {
  notOk,
  webPage: (status) => ({ status, body: '<!DOCTYPE html><title>Just a moment...</title>' }),
};

function sourcify({ pathname, searchParams }, accounts) {
  const [, chainId, at] = /^\/sourcify\/v2\/contract\/(\d+)\/(0x\w{40})$/.exec(pathname) ?? [];
  if (!at) return { status: 404, body: { customCode: 'route_not_found', message: 'not found' } };
  if (chainId !== '1')
    return { status: 400, body: { customCode: 'unsupported_chain', message: 'Chain not supported' } };
  const {
    on,
    source,
    name = 'A',
    solc = '0.8.28',
    language = 'Solidity',
    code,
    implementations = [],
  } = accounts[at] ?? {};
  if (!on?.includes('sourcify')) return { status: 404, body: { match: null, chainId, address: at } };
  const fields = {
    stdJsonInput: {
      language,
      sources: { 'src/A.sol': { content: source } },
      settings: { optimizer: { enabled: true, runs: 7 } },
    },
    compilation: { language, name, compilerVersion: `${solc}+commit.7893614a` },
    proxyResolution: {
      isProxy: implementations.length > 0,
      implementations: implementations.map((address) => ({ address })),
    },
    runtimeBytecode: { onchainBytecode: code ? `0x${code}` : null },
  };
  const asked = searchParams
    .get('fields')
    .split(',')
    .map((field) => field.split('.')[0]);
  return { body: { match: 'exact_match', ...Object.fromEntries(asked.map((field) => [field, fields[field]])) } };
}

function etherscan({ searchParams }, accounts) {
  const query = Object.fromEntries(searchParams);
  if (query.apikey !== KEY) return notOk('Invalid API Key');
  if (query.chainid !== '1') return notOk('Missing or unsupported chainid parameter (required for v2 api)');
  const {
    on,
    source,
    name = 'A',
    solc = '0.8.28',
    language,
    implementations = [],
    transactions = 0,
  } = accounts[query.address] ?? {};
  if (query.action === 'txlist') {
    if (transactions > (query.page - 1) * query.offset) return { body: { status: '1', message: 'OK', result: [{}] } };
    return { body: { status: '0', message: 'No transactions found', result: [] } };
  }
  const entry = on?.includes('etherscan')
    ? {
        SourceCode: source,
        ContractName: name,
        CompilerVersion: language === 'Vyper' ? 'vyper:0.3.10' : `v${solc}+commit.7893614a`,
        Proxy: `${implementations.length}`,
        Implementation: implementations[0] ?? '',
      }
    : { SourceCode: '', ABI: 'Contract source code not verified', Proxy: '0', Implementation: '' };
  return { body: { status: '1', message: 'OK', result: [entry] } };
}

function node({ id, method, params: [first, second] }, accounts) {
  const failure = (code, message) => ({ body: { jsonrpc: '2.0', id, error: { code, message } } });
  const {
    code = '',
    stored,
    implementation,
    facets,
    error = [3, 'execution reverted'],
  } = accounts[first?.to ?? first] ?? {};
  const calls = {
    '0x5c60da1b': implementation && [implementation],
    '0x52ef6b2c': facets && ['20', `${facets.length}`, ...facets],
  };
  const result = {
    eth_chainId: '1',
    eth_getCode: code,
    eth_getStorageAt: word(second === '0x7' ? (stored ?? '') : ''),
    eth_call: calls[first?.data]?.map(word).join(''),
  }[method];
  return result === undefined ? failure(...error) : { body: { jsonrpc: '2.0', id, result: `0x${result}` } };
}

/**
 * Sourcify, Etherscan and a node for chain 1 on loopback, as their documentation describes them.
 * `interfere(service, url)` may give a reply of its own, or `'drop'` to cut the connection.
 */
export async function services(accounts, interfere = (_service, _url): unknown => undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const [, service] = url.pathname.split('/');
    const sent = await text(request);
    requests.push({ service, url, at: performance.now(), authorization: request.headers.authorization });
    const reply =
      interfere(service, url) ?? { sourcify, etherscan, node }[service](sent ? JSON.parse(sent) : url, accounts);
    if (reply === 'drop') return request.socket.destroy();
    const { status = 200, headers, body } = reply;
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const base = `http://127.0.0.1:${server.address().port}`;
  // Every URL is always given, so that no test can reach a real service.
  const options = { chain: 1, rate: 1000, models: false, sourcify: `${base}/sourcify`, etherscan: `${base}/etherscan` };
  return { options, withKey: { ...options, etherscanKey: KEY }, rpc: `${base}/node/${NODE_KEY}`, requests, close };
}

/** Gives these replies to the service's first requests. */
export const first =
  (name, ...replies) =>
  (service) =>
    service === name ? replies.shift() : undefined;
export const always = (name, reply) => (service) => (service === name ? reply : undefined);
