import type {
  Declaration,
  Expression,
  ImportDirective,
  Invocation,
  PragmaDirective,
  SourceUnit,
  Statement,
  TypeName,
  UsingDirective,
  YulStatement,
  YulVariable,
} from './tree.ts';

export type Node =
  | SourceUnit
  | PragmaDirective
  | ImportDirective
  | Declaration
  | UsingDirective
  | Invocation
  | TypeName
  | Expression
  | Statement
  | YulStatement
  | YulVariable;

type Stack = (Node | undefined)[];

/** Visits `root` and all below it, parents first and siblings from left to right. Returning false skips a node's children. */
export function walk(root: Node, visit: (node: Node) => unknown): void {
  const stack: Stack = [root];
  while (stack.length > 0) {
    const node = stack.pop();
    if (node && visit(node) !== false) pushChildren(stack, node);
  }
}

function pushAll(stack: Stack, nodes: Stack | undefined): void {
  if (nodes) for (let index = nodes.length - 1; index >= 0; index--) stack.push(nodes[index]);
}

/** Last child first. */
function pushChildren(stack: Stack, node: Node): void {
  switch (node.kind) {
    case 'SourceUnit':
      pushAll(stack, node.members);
      pushAll(stack, node.imports);
      pushAll(stack, node.pragmas);
      break;
    case 'ContractDefinition':
      pushAll(stack, node.members);
      stack.push(node.layoutBase);
      pushAll(stack, node.bases);
      break;
    case 'Invocation':
      pushAll(stack, node.arguments);
      stack.push(node.path);
      break;
    case 'FunctionDefinition':
      stack.push(node.body);
      pushAll(stack, node.returns);
      pushAll(stack, node.modifiers);
      pushAll(stack, node.overrides);
      pushAll(stack, node.parameters);
      break;
    case 'VariableDeclaration':
      stack.push(node.value);
      pushAll(stack, node.overrides);
      stack.push(node.typeName);
      break;
    case 'StructDefinition':
      pushAll(stack, node.fields);
      break;
    case 'EnumDefinition':
      pushAll(stack, node.values);
      break;
    case 'EventDefinition':
    case 'ErrorDefinition':
      pushAll(stack, node.parameters);
      break;
    case 'ValueTypeDefinition':
      stack.push(node.underlying);
      break;
    case 'UsingDirective':
      stack.push(node.typeName);
      for (const { path } of node.functions.toReversed()) stack.push(path);
      stack.push(node.library);
      break;
    case 'ArrayTypeName':
      stack.push(node.length, node.element);
      break;
    case 'MappingTypeName':
      stack.push(node.value, node.key);
      break;
    case 'FunctionTypeName':
      pushAll(stack, node.returns);
      pushAll(stack, node.parameters);
      break;
    case 'TypeExpression':
    case 'New':
      stack.push(node.typeName);
      break;
    case 'MemberAccess':
      stack.push(node.base);
      break;
    case 'IndexAccess':
      stack.push(node.index, node.base);
      break;
    case 'Slice':
      stack.push(node.to, node.from, node.base);
      break;
    case 'Call':
    case 'YulCall':
      pushAll(stack, node.arguments);
      stack.push(node.callee);
      break;
    case 'CallOptions':
      pushAll(stack, node.values);
      stack.push(node.callee);
      break;
    case 'Unary':
      stack.push(node.operand);
      break;
    case 'Binary':
      stack.push(node.right, node.left);
      break;
    case 'Assignment':
      stack.push(node.value, node.target);
      break;
    case 'Conditional':
    case 'If':
      stack.push(node.whenFalse, node.whenTrue, node.condition);
      break;
    case 'Tuple':
      pushAll(stack, node.components);
      break;
    case 'ArrayLiteral':
      pushAll(stack, node.elements);
      break;
    case 'Block':
    case 'YulBlock':
      pushAll(stack, node.statements);
      break;
    case 'VariableStatement':
    case 'YulLet':
      stack.push(node.value);
      pushAll(stack, node.variables);
      break;
    case 'ExpressionStatement':
      stack.push(node.expression);
      break;
    case 'Loop':
      if (node.form === 'do') stack.push(node.condition, node.body);
      else stack.push(node.body, node.step, node.condition, node.initial);
      break;
    case 'Return':
      stack.push(node.value);
      break;
    case 'Emit':
    case 'Revert':
      stack.push(node.call);
      break;
    case 'Try':
      for (const clause of node.clauses.toReversed()) {
        stack.push(clause.body);
        pushAll(stack, clause.parameters);
      }
      stack.push(node.call);
      break;
    case 'Assembly':
      stack.push(node.body);
      break;
    case 'YulAssignment':
      stack.push(node.value);
      pushAll(stack, node.targets);
      break;
    case 'YulIf':
      stack.push(node.body, node.condition);
      break;
    case 'YulSwitch':
      for (const { value, body } of node.cases.toReversed()) stack.push(body, value);
      stack.push(node.subject);
      break;
    case 'YulFor':
      stack.push(node.body, node.step, node.condition, node.initial);
      break;
    case 'YulFunction':
      stack.push(node.body);
      pushAll(stack, node.returns);
      pushAll(stack, node.parameters);
      break;
  }
}
