import { describe, expect, it } from 'vitest';
import { maskSecrets } from '../../main/base/masking.ts';

// Each § stands for a secret.
const COMMANDS = [
  'mysql -u root -p§ shop',
  'mysqldump -e "select 1; select 2" -p§ shop',
  'mariadb -h db \\\n  -p§',
  'ssh db "mysql -p§"; mysql -p§',
  'sshpass -p § ssh -p 2222 db',
  'sshpass -v -p§ scp a b',
  'docker login -u me -p § registry.example',
  'az login --service-principal -u app -p §',
  'mongosh -u app -p § shop',
  'redis-cli -h cache -a § ping',
  'sqlcmd.exe -U sa -P § -Q go',
  'sqlplus scott/§',
  'ldapsearch -D cn=admin -w §',
  'unzip -P § a.zip',
  '7z a -p§ a.7z src',
  'ssh-keygen -N § -f id',
  'openssl rsa -passin § -in a.pem',
  'keytool -list -storepass §',
  'security unlock-keychain -p § build',
  'smbclient //host/share -U ann%§',
  'htpasswd -bc users ann §',
  'curl -b § x',
  'curl --user=ann:§ x',
  'curl -H "Cookie: a=§; b=§" x',
  'curl -H "Authorization: §" x',
  'curl https://api.example/v1?key=§&q=1',
  'aws configure set aws_secret_access_key §',
  'npm config set //registry.example/:_authToken §',
  'gh secret set DEPLOY -b §',
  'deploy --client-secret § --fast',
  'gpg --passphrase § -d a',
  'echo §| sudo -S make install',
  'echo §| docker login -u me --password-stdin',
  'git push https://§@git.example/x',
  'git clone https://§:§@git.example/x',
  'psql postgres://u:§/§@§@db/x',
  'redis://:§@cache',
  'PASS=§ ./x',
  'export KEY=§',
  'SSHPASS=§ REDISCLI_AUTH=§ GH_PAT=§ ./x',
  'machine git.example login ann password §',
];

describe('masking', () => {
  it.each(COMMANDS)('hides the secret of %j, also in a call as JSON', (command) => {
    const text = command.replaceAll('§', 'Xy7hunter2');
    expect(maskSecrets(text)).not.toContain('hunter');
    expect(maskSecrets(JSON.stringify({ command: `cd shop\n${text}\n${text}` }))).not.toContain('hunter');
  });

  it.each([
    ['mysql -u root -p"open sesame" shop', 'mysql -u root -p[masked] shop'],
    ["sshpass -p 'open sesame' ssh -p 2222 db", 'sshpass -p [masked] ssh -p 2222 db'],
    ['deploy --password "open sesame" && ls', 'deploy --password [masked] && ls'],
    ["CREATE USER a IDENTIFIED BY 'open sesame';", 'CREATE USER a IDENTIFIED BY [masked];'],
    ["ALTER ROLE a PASSWORD 'open sesame';", 'ALTER ROLE a PASSWORD [masked];'],
  ])('keeps the rest of %j', (text, masked) => {
    expect(maskSecrets(text)).toBe(masked);
  });

  // A phone is offered no Allow beside a mask, so a needless one has a cost.
  it.each([
    'mkdir -p build && ssh -p 2222 db',
    'docker run -p 80:80 --name db mysql',
    'mysql -u root -p shop',
    'mysql shop; cp -pr a b',
    'mkdir login -p',
    'git clone ssh://git@git.example/x',
    'curl http://localhost:3000/@vite/client https://registry.example/@types/node',
    'docker login --password-stdin registry.example',
    'claude -p "Fix the login page"',
    'PASS: 12 tests, BYPASS=1, <li key={id}>',
    'We set the token aside, and the tests pass now.',
  ])('leaves %j', (text) => {
    expect(maskSecrets(text)).toBe(text);
  });

  it.each(['mysql -p', 'KEY='])('does not run out of stack on a huge word after %j', (start) => {
    expect(maskSecrets(start + 'a'.repeat(16_000_000))).toBe(`${start}[masked]`);
  });

  // A scan that started afresh at each repeat would not end within the test's life.
  it.each([
    'mysql ',
    'mysql "',
    "login -p '",
    'echo ',
    '://a:',
    'https://',
    '--a',
    'set ',
    'sshpass -a ',
    'token ',
    'eyJ',
    ' ',
    '\\n',
  ])('gets through a megabyte of %j', (piece) => {
    const text = `${piece.repeat(1_000_000 / piece.length)}\n\nPASS=hunter2`;
    expect(maskSecrets(text).slice(-8)).toBe('[masked]');
  });
});
