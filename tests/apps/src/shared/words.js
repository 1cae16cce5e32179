import { has } from "./variants.js";

const english = {
  heading: "Harbour desk",
  welcome: "How can I help?",
  placeholder: "Write a message",
  send: "Send",
  stop: "Stop",
  thinking: "Thinking",
  reasoning: "Reasoning",
  running: "Running",
  waiting: "Needs your approval",
  done: "Done",
  failed: "Failed",
  denied: "Denied",
  interrupted: "Interrupted",
  approve: "Approve",
  reject: "Reject",
  error: "Something went wrong.",
  search: "Search chats",
  untitled: "New chat",
  announcement: "The assistant said:",
  signIn: "Sign in",
};

const chinese = {
  heading: "港口服务台",
  welcome: "有什么可以帮您？",
  placeholder: "请输入消息",
  send: "发送",
  stop: "停止",
  thinking: "思考中",
  reasoning: "推理过程",
  running: "运行中",
  waiting: "等待您的确认",
  done: "已完成",
  failed: "失败",
  denied: "已拒绝",
  interrupted: "已中断",
  approve: "批准",
  reject: "拒绝",
  error: "出错了。",
  search: "搜索对话",
  untitled: "新对话",
  announcement: "助手说：",
  signIn: "登录",
};

export const words = has("chinese") ? chinese : english;
