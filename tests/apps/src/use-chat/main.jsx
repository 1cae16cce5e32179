import { mount } from "../shared/mount.jsx";
import { Chat } from "./Chat.jsx";

mount(Chat);
