const { homedir } = require('node:os');
const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration('solassay').get('command');
  // npm installs a batch file on Windows, which needs a shell. That would look in the project's folder first.
  const options = { shell: process.platform === 'win32', cwd: homedir() };
  const documentSelector = [{ scheme: 'file', language: 'solidity' }];
  client = new LanguageClient('solassay', 'Solassay', { command, args, options }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
