const { homedir } = require('node:os');
const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = () => {
  // npm installs a batch file on Windows, which needs a shell. That would look in the project's folder first.
  const options = { shell: process.platform === 'win32', cwd: homedir() };
  const quoted = (word) => (options.shell && /[\s&()^]/.test(word) ? `"${word}"` : word);
  const [command, ...args] = workspace.getConfiguration('solassay').get('command').map(quoted);
  const documentSelector = [{ scheme: 'file', language: 'solidity' }];
  client = new LanguageClient('solassay', 'Solassay', { command, args, options }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
